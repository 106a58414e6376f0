// Reference writes the manual's page on the DSL to the file that it is given.
// The bindings and the index of doc comments must be current.
package main

import (
	"log"
	"os"

	"github.com/assay-kernel/assay/kernel/internal/assist"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: reference FILE")
	}
	page, err := assist.Reference()
	if err == nil {
		err = os.WriteFile(os.Args[1], []byte(page), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}
