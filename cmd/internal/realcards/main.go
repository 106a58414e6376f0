// Realcards writes what the manual says about real benchmarks: the card for
// SWE-bench Verified, the statuses of every catalogue entry, and the README's
// findings and picture. Run it at the top of the repository:
//
//	go run ./cmd/internal/realcards
package main

import (
	"context"
	"flag"
	"log"

	"github.com/assay-kernel/assay/data"
	"github.com/assay-kernel/assay/stdlib/atomicfile"
)

func main() {
	log.SetFlags(0)
	browser := flag.String("chromium", "chromium", "the browser that takes the picture; empty leaves the picture as it is")
	flag.Parse()
	if err := run(context.Background(), *browser); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, browser string) error {
	files, err := textFiles(ctx, data.Names())
	if err != nil {
		return err
	}
	for path, text := range files {
		if err := atomicfile.WriteString(path, text); err != nil {
			return err
		}
	}
	if browser == "" {
		return nil
	}
	picture, err := firstScreen(ctx, browser, pagePath)
	if err != nil {
		return err
	}
	return atomicfile.WriteString(picturePath, string(picture))
}
