// Command generate remakes the students' copies that the repository keeps. Run
// it in notebooks/.
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/assay-kernel/assay/kernel/course/handout"
)

const folder = "exercises"

func main() {
	log.SetFlags(0)
	old, _ := filepath.Glob(filepath.Join(folder, "*.ipynb")) // the pattern is well formed
	for _, path := range old {
		if err := os.Remove(path); err != nil {
			log.Fatal(err)
		}
	}
	if _, _, err := handout.Write(folder, handout.Options{Student: handout.Anyone}); err != nil {
		log.Fatal(err)
	}
}
