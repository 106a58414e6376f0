package lower

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/assay-kernel/assay/kernel/internal/lower/machine"
)

// An operand is a variable of the lowered program, or a place such as s[i].F.
type operand struct {
	text string
	typ  reflect.Type
}

func (o operand) String() string { return o.text }

// frame is the first parameter of every body. The next two are at and stop.
var frame = operand{"frame", machine.BodyParameters[0]}

// An emitter writes one function as a yaegi program.
type emitter struct {
	*Program
	fn *ssa.Function
	script

	locals, code strings.Builder
	variables    int
	scratch      map[reflect.Type]operand
	// registers holds the variables of each value: several for a tuple.
	registers map[ssa.Value][]operand
	// places holds what an address points to, where that needs no pointer.
	places     map[ssa.Value]operand
	statements map[ast.Node]ast.Node
	// noted is the position last stored in the frame, within this block.
	noted token.Pos
}

func newEmitter(p *Program, fn *ssa.Function) *emitter {
	return &emitter{
		Program: p, fn: fn,
		scratch: map[reflect.Type]operand{}, registers: map[ssa.Value][]operand{}, places: map[ssa.Value]operand{},
	}
}

func (e *emitter) lower() machine.Body {
	e.reach(e.fn.Pos())
	var parameters, outputs []string
	for i, name := range []string{"frame", "at", "stop"} {
		parameters = append(parameters, name+" "+e.typeName(machine.BodyParameters[i]))
	}
	// A closure takes its captured variables before its own parameters.
	for _, parameter := range slices.Concat(values(e.fn.FreeVars), values(e.fn.Params)) {
		register := e.newVariable(e.types.of(parameter.Type()))
		e.registers[parameter] = []operand{register}
		parameters = append(parameters, register.text+" "+e.typeName(register.typ))
	}
	for _, result := range results(e.signature(e.fn)) {
		outputs = append(outputs, e.typeName(result))
	}
	// In this order a value is met before its uses.
	for _, block := range e.fn.DomPreorder() {
		if block != e.fn.Recover {
			e.block(block)
		}
	}
	return e.compileLater(fmt.Sprintf("(%s) (%s) {\n%s%s}", strings.Join(parameters, ", "), strings.Join(outputs, ", "), &e.locals, &e.code))
}

func values[V ssa.Value](list []V) []ssa.Value {
	converted := make([]ssa.Value, len(list))
	for i, v := range list {
		converted[i] = v
	}
	return converted
}

func (e *emitter) emit(format string, args ...any) {
	fmt.Fprintf(&e.code, format+"\n", args...)
}

// reach moves on to a position. Refusals name only positions in cells.
func (e *emitter) reach(position token.Pos) {
	if position.IsValid() {
		e.change.position = position
	}
}

// notePosition comes before anything that may panic out of the emitter's sight.
func (e *emitter) notePosition() {
	if e.noted != e.change.position {
		e.noted = e.change.position
		e.emit("*at = %s", e.integer(int(e.noted)))
	}
}

// check panics with err if condition holds.
func (e *emitter) check(condition string, err error) {
	raise := e.constant(reflect.ValueOf((*machine.Frame).Raise))
	e.emit("if %s { %s(frame, %s, %s) }", condition, raise, e.integer(int(e.change.position)), e.constant(reflect.ValueOf(err)))
}

func (e *emitter) newVariable(t reflect.Type) operand {
	e.variables++
	return operand{"v" + strconv.Itoa(e.variables), t}
}

func (e *emitter) local(t reflect.Type) operand {
	variable := e.newVariable(t)
	fmt.Fprintf(&e.locals, "var %s %s\n", variable, e.typeName(t))
	return variable
}

// temporary returns a variable that is good until the next instruction. Each
// variable costs an allocation on every call, so these are shared.
func (e *emitter) temporary(t reflect.Type) operand {
	if _, made := e.scratch[t]; !made {
		e.scratch[t] = e.local(t)
	}
	return e.scratch[t]
}

// outputs returns the variables that hold v.
func (e *emitter) outputs(v ssa.Value) []operand {
	if registers, made := e.registers[v]; made {
		return registers
	}
	var registers []operand
	if tuple, ok := v.Type().(*types.Tuple); ok {
		for part := range tuple.Variables() {
			t := e.types.of(part.Type())
			if t == nil { // the unused key or value of a range
				t = boolType
			}
			registers = append(registers, e.local(t))
		}
	} else {
		registers = append(registers, e.local(e.types.of(v.Type())))
	}
	e.registers[v] = registers
	return registers
}

func (e *emitter) output(v ssa.Value) operand { return e.outputs(v)[0] }

// operand returns a variable that holds v.
func (e *emitter) operand(v ssa.Value) operand {
	switch v := v.(type) {
	case *ssa.Const:
		return e.constant(constantValue(v, e.types.of(v.Type())))
	case *ssa.Function:
		return e.constant(e.functionValue(v))
	case *ssa.Global:
		return e.constant(e.external(v.Object(), e.types.of(v.Type())))
	case *ssa.Extract:
		return e.outputs(v.Tuple)[v.Index]
	}
	return e.output(v)
}

func (e *emitter) operands(list ...ssa.Value) []operand {
	converted := make([]operand, len(list))
	for i, v := range list {
		converted[i] = e.operand(v)
	}
	return converted
}

// A native is an operation that compiled code does for the lowered program.
type native = func(in []reflect.Value) []reflect.Value

// callNative emits outputs = operation(inputs).
func (e *emitter) callNative(outputs, inputs []operand, operation native) {
	function := reflect.MakeFunc(reflect.FuncOf(typesOf(inputs), typesOf(outputs), false), operation)
	e.callValue(outputs, e.constant(function), inputs)
}

// compute emits v = operation(inputs), for an operation with one result.
func (e *emitter) compute(v ssa.Value, inputs []operand, operation func(in []reflect.Value) reflect.Value) {
	e.callNative(e.outputs(v), inputs, func(in []reflect.Value) []reflect.Value { return []reflect.Value{operation(in)} })
}

func (e *emitter) callValue(outputs []operand, function operand, inputs []operand) {
	call := function.text + "(" + join(inputs)
	if function.typ.IsVariadic() {
		call += "..."
	}
	if len(outputs) > 0 {
		call = join(outputs) + " = " + call
	}
	e.emit("%s)", call)
}

// callHelper calls a compiled function that has no results.
func (e *emitter) callHelper(function any, inputs ...operand) {
	e.callValue(nil, e.constant(reflect.ValueOf(function)), inputs)
}

func typesOf(operands []operand) []reflect.Type {
	list := make([]reflect.Type, len(operands))
	for i, o := range operands {
		list[i] = o.typ
	}
	return list
}

func join(operands []operand) string {
	texts := make([]string, len(operands))
	for i, o := range operands {
		texts[i] = o.text
	}
	return strings.Join(texts, ", ")
}

// uses lists the instructions that need v's value.
func uses(v ssa.Value) []ssa.Instruction {
	return slices.DeleteFunc(slices.Clone(*v.Referrers()), func(user ssa.Instruction) bool {
		_, debug := user.(*ssa.DebugRef)
		return debug
	})
}
