package dsl_test

import (
	"context"
	"fmt"

	"github.com/assay-kernel/assay/dsl"
)

// A compiled program uses the same verbs as a cell.
func Example() {
	env := dsl.NewEnv(context.Background)
	err := dsl.Try(func() {
		m := env.Load("sample").Items(`repo == "acme/webframe"`)
		fmt.Println(env.Describe(m).Figure("items"))
		env.Compare(m, "alder-5/loom/high", "ceder-5/loom/high")
	})
	fmt.Println(err)
	// Output:
	// 70
	// no system "ceder-5/loom/high"; nearest: "cedar-5/loom/high", "cedar-1/loom/high", "cedar-2/loom/high"
}
