// Command generate writes the simulated sample and its companions into the
// working directory. The seed is fixed.
package main

import (
	"context"
	"errors"
	"log"

	"github.com/assay-kernel/assay/stdlib/formats"
)

func main() {
	ctx := context.Background()
	made, err := simulate()
	if err == nil {
		err = errors.Join(
			formats.Write(ctx, made.sample, "sample.parquet"),
			formats.Write(ctx, made.second, "second.parquet"),
			formats.WriteTable(ctx, made.audit, "audit.csv"),
			formats.WriteTable(ctx, made.reviews, "reviews.csv"),
		)
	}
	if err != nil {
		log.Fatal(err)
	}
}
