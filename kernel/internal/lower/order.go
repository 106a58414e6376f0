package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// The language leaves open when a statement reads its variables. Package ssa
// goes from left to right, but the compiler makes the statement's calls first,
// and programs come to rely on it:
//
//	return v, json.Unmarshal(data, &v)
//	nodes[i].left = addNode() // which may move nodes

// maxDelayed keeps a pasted table of data from taking quadratic time.
const maxDelayed = 200

// inCompilerOrder delays a block's reads until after the calls of their statement.
func (e *emitter) inCompilerOrder(block *ssa.BasicBlock) []ssa.Instruction {
	var ordered, delayed []ssa.Instruction
	var statement ast.Node
	for i, instruction := range block.Instrs {
		// A DebugRef follows each expression, so the next one tells the statement.
		if ahead := slices.IndexFunc(block.Instrs[i:], isMark); ahead >= 0 {
			if next := e.statementOf(block.Instrs[i+ahead].(*ssa.DebugRef).Expr); next != statement {
				statement, ordered, delayed = next, append(ordered, delayed...), nil
			}
		}
		switch {
		case isMark(instruction) || canWait(instruction):
			delayed = append(delayed, instruction)
			continue
		case happensInOrder(instruction) && len(delayed) <= maxDelayed:
			ordered, delayed = hoistOperands(ordered, delayed, instruction)
		default:
			ordered, delayed = append(ordered, delayed...), nil
		}
		ordered = append(ordered, instruction)
	}
	return ordered
}

func isMark(instruction ssa.Instruction) bool {
	_, ok := instruction.(*ssa.DebugRef)
	return ok
}

// hoistOperands emits the delayed instructions that user depends on.
func hoistOperands(ordered, delayed []ssa.Instruction, user ssa.Instruction) (nowOrdered, stillDelayed []ssa.Instruction) {
	needed := map[ssa.Value]bool{}
	need := func(instruction ssa.Instruction) {
		for _, operand := range instruction.Operands(nil) {
			needed[*operand] = true
		}
	}
	need(user)
	var hoisted []ssa.Instruction
	for _, instruction := range slices.Backward(delayed) {
		value, isValue := instruction.(ssa.Value)
		store, isStore := instruction.(*ssa.Store)
		if isValue && needed[value] || isStore && needed[literalBehind(store.Addr)] {
			need(instruction)
			hoisted = append(hoisted, instruction)
		} else {
			stillDelayed = append(stillDelayed, instruction)
		}
	}
	slices.Reverse(hoisted)
	slices.Reverse(stillDelayed)
	return append(ordered, hoisted...), stillDelayed
}

func canWait(instruction ssa.Instruction) bool {
	switch i := instruction.(type) {
	case *ssa.FieldAddr, *ssa.Field, *ssa.IndexAddr, *ssa.Index, *ssa.Lookup, *ssa.BinOp, *ssa.ChangeType, *ssa.ChangeInterface, *ssa.Extract:
		return true
	case *ssa.Convert:
		_, copies := i.Type().Underlying().(*types.Slice)
		return !copies
	case *ssa.UnOp:
		return i.Op != token.ARROW
	case *ssa.MakeInterface:
		// The compiler copies a struct into an interface where it stands.
		fields, ok := i.X.Type().Underlying().(*types.Struct)
		return !ok || fields.NumFields() < 2
	case *ssa.Store:
		return literalBehind(i.Addr) != nil
	case *ssa.Slice:
		return literalBehind(i.X) != nil
	}
	return false
}

func happensInOrder(instruction ssa.Instruction) bool {
	switch instruction.(type) {
	case *ssa.Call, *ssa.Alloc, *ssa.UnOp, *ssa.Convert, *ssa.MakeInterface, *ssa.Slice, *ssa.TypeAssert, *ssa.MakeClosure, *ssa.MakeSlice, *ssa.MakeMap:
		return true
	}
	return false
}

// literalBehind returns the composite literal or argument list that an address
// lies in, if any.
func literalBehind(address ssa.Value) ssa.Value {
	switch address := address.(type) {
	case *ssa.FieldAddr:
		return literalBehind(address.X)
	case *ssa.IndexAddr:
		return literalBehind(address.X)
	case *ssa.Alloc:
		if address.Comment == "varargs" || address.Comment == "complit" || address.Comment == "slicelit" {
			return address
		}
	}
	return nil
}

// statementOf returns the innermost statement or variable specification that
// holds an expression.
func (e *emitter) statementOf(expression ast.Expr) ast.Node {
	if e.statements == nil {
		e.statements = map[ast.Node]ast.Node{}
		ast.PreorderStack(e.fn.Syntax(), nil, func(node ast.Node, stack []ast.Node) bool {
			switch node.(type) {
			case ast.Stmt, *ast.ValueSpec:
				e.statements[node] = node
			default:
				if len(stack) > 0 {
					e.statements[node] = e.statements[stack[len(stack)-1]]
				}
			}
			return true
		})
	}
	return e.statements[expression]
}
