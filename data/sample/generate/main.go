// Command generate writes the simulated sample to the file named by its
// argument. The seed is fixed.
package main

import (
	"context"
	"log"
	"os"

	"github.com/assay-kernel/assay/stdlib/formats"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: generate FILE")
	}
	m, err := simulate()
	if err == nil {
		err = formats.Write(context.Background(), m, os.Args[1])
	}
	if err != nil {
		log.Fatal(err)
	}
}
