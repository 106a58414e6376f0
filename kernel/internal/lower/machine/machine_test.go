package machine_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/assay-kernel/assay/kernel/internal/lower/machine"
)

// Most of the machine is tested through cells. This is the part that depends on
// the processor: finding the goroutine and the depth of its stack.
func TestEndlessRecursionFailsTheRun(t *testing.T) {
	var m machine.Machine
	depth, endless := 0, m.NewFunction("endless", nil)
	endless.SetBody(func() reflect.Value {
		return reflect.ValueOf(func(*machine.Frame, *int, *bool) {
			depth++
			endless.Call(nil)
		})
	})
	failure := m.Run(t.Context(), func() { endless.Call(nil) })
	if failure == nil || !strings.HasPrefix(failure.Error(), "stack overflow") || depth < 10_000 {
		t.Fatalf("failure at depth %d is %v", depth, failure)
	}
	if len(failure.Stack) != 1 || failure.Stack[0].Function != "endless" {
		t.Errorf("stack is %v", failure.Stack)
	}
}
