package harness

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/assay-kernel/assay/stdlib/responses"
	"github.com/assay-kernel/assay/stdlib/table"
	"github.com/assay-kernel/assay/stdlib/words"
)

// Evaluation is the result of running a [Plan].
type Evaluation struct {
	// Attempts are by system, then in the order of the tasks.
	Attempts []Attempt
	plan     *Plan
	matrix   *responses.Responses
}

func newEvaluation(plan *Plan, attempts []Attempt) (*Evaluation, error) {
	slices.SortStableFunc(attempts, func(a, b Attempt) int {
		return slices.Index(plan.systems, a.System) - slices.Index(plan.systems, b.System)
	})
	matrix, err := plan.matrix(attempts)
	if err != nil {
		return nil, err
	}
	return &Evaluation{Attempts: attempts, plan: plan, matrix: matrix}, nil
}

// Attempt returns one system's attempt at one item.
func (e *Evaluation) Attempt(system, item string) (Attempt, error) {
	if !slices.Contains(e.plan.systems, system) {
		return Attempt{}, words.NotFound("system", system, e.plan.systems)
	}
	var items []string
	for _, a := range e.attemptsOf(system) {
		if a.Item == item {
			return a, nil
		}
		items = append(items, a.Item)
	}
	return Attempt{}, words.NotFound(fmt.Sprintf("attempt by %q at", system), item, items)
}

func (e *Evaluation) attemptsOf(system string) []Attempt {
	return slices.DeleteFunc(slices.Clone(e.Attempts), func(a Attempt) bool { return a.System != system })
}

// Responses returns the outcomes for analysis. A harness error has no score,
// and a task without a prediction is not run.
func (e *Evaluation) Responses() *responses.Responses { return e.matrix }

func (a Attempt) cell() responses.Cell {
	if a.Outcome == HarnessError {
		return responses.Unscored(responses.Errored)
	}
	return responses.Outcome(a.Outcome == Resolved)
}

func (p *Plan) matrix(attempts []Attempt) (*responses.Responses, error) {
	builder := responses.NewBuilder()
	var repos []string
	for _, t := range p.tasks.Tasks() {
		builder.Item(t.ID)
		repos = append(repos, t.Repo)
	}
	for _, a := range attempts {
		if err := builder.Add(a.System, a.Item, 1, a.cell()); err != nil {
			return nil, err
		}
	}
	m, err := builder.Build(p.provenance())
	if err != nil || slices.Contains(repos, "") {
		return m, err
	}
	m, _, err = m.JoinItems(table.Of(
		table.Texts(responses.ItemColumn, p.tasks.IDs()),
		table.Texts("repo", repos),
		table.Texts(responses.ClusterColumn, repos),
	))
	return m, err
}

func (p *Plan) provenance() responses.Provenance {
	tasks := p.tasks
	return responses.Provenance{
		Source:    "patches graded on " + filepath.Base(tasks.Source),
		Simulated: tasks.Simulated,
		Files:     []responses.File{{Name: filepath.Base(tasks.Source), SHA256: tasks.SHA256}},
		Notes:     p.warnings,
	}
}
