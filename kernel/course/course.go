// Package course gives an exercise notebook its simulated data, and checks the
// student's answers.
package course

import (
	"fmt"
	"maps"
	"slices"

	"github.com/assay-kernel/assay/dsl"
	"github.com/assay-kernel/assay/kernel/course/internal/lesson"
	"github.com/assay-kernel/assay/stdlib/words"
)

// Lesson is one exercise, with one student's data.
type Lesson struct {
	title string
	// Behind a function, the answers do not show when a Lesson is printed or inspected.
	world func() *lesson.World
}

// Open simulates an exercise's data. The student's name is the seed, whatever
// its case and spacing.
//
//	lesson := course.Open("scores", "ada")
func Open(exercise, student string) *Lesson {
	world, err := lesson.Draw(exercise, student)
	raise(err)
	return &Lesson{fmt.Sprintf("Exercise %q, with simulated data for %s", exercise, student), func() *lesson.World { return world }}
}

// String names the exercise and the student.
func (l *Lesson) String() string { return l.title }

// Data returns one of the exercise's simulated benchmarks.
func (l *Lesson) Data(name string) *dsl.Responses { return find("benchmark", name, l.world().Data) }

// Table returns one of the exercise's simulated tables.
func (l *Lesson) Table(name string) *dsl.Table { return find("table", name, l.world().Tables) }

// Check prints "Correct.", or raises an error with a hint. It returns nothing,
// since nbgrader would read a value as a mark.
func (l *Lesson) Check(question string, answer any) {
	raise(l.world().Check(question, lesson.AnswerOf(answer)))
	fmt.Println("Correct.")
}

func find[T any](noun, name string, among map[string]T) T {
	found, ok := among[name]
	if !ok {
		raise(words.NotFound(noun, name, slices.Sorted(maps.Keys(among))))
	}
	return found
}

func raise(err error) {
	if err != nil {
		panic(&dsl.Error{Err: err})
	}
}
