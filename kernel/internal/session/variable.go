package session

import (
	"go/types"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/assay-kernel/assay/kernel/internal/lower"
)

// A variable is declared at the top level of a cell. The session owns its
// storage, and declares it afresh in each package that mentions it.
type variable struct {
	name   string
	serial int
	typ    types.Type
	// pointer is to the storage, once any code has needed it.
	pointer reflect.Value
	// captured is what the names in its closure meant when that was made.
	captured map[string]string
}

// hidden marks the names that the session makes up. It counts as a letter.
const hidden = "ˑ"

// uniqueName tells the variable from others that had its name.
func (v *variable) uniqueName() string { return v.name + hidden + strconv.Itoa(v.serial) }

// address returns the storage. Its type may be a later version of the one first
// asked for, with more methods.
func (v *variable) address(want reflect.Type) reflect.Value {
	if !v.pointer.IsValid() {
		v.pointer = reflect.New(want.Elem())
	}
	v.pointer = reflect.NewAt(want.Elem(), v.pointer.UnsafePointer())
	return v.pointer
}

func (s *Session) addresses() []reflect.Value {
	var pointers []reflect.Value
	for _, v := range s.variables {
		pointers = append(pointers, v.pointer)
	}
	return pointers
}

func (s *Session) newVariable(name string, t types.Type) *variable {
	s.serial++
	return &variable{name: name, serial: s.serial, typ: t}
}

// keepVariables makes the variables whose declarations ran part of the session.
// The names of the others go back to what they meant before the cell.
func (s *Session) keepVariables(u *unit) {
	reverted := names{}
	for i, v := range u.defined {
		if int64(i) >= u.definedSoFar.Load() {
			if s.variables[v.name] != v {
				reverted[v.name] = true
			}
			continue
		}
		s.variables[v.name] = v
		s.imports = s.imports.without(v.name)
	}
	if len(reverted) > 0 {
		// An empty cell has no errors of its own: what fails is set aside.
		_, _ = s.compile("", "", reverted)
	}
}

// Variable is a variable declared at the top level of a cell.
type Variable struct {
	Name  string
	Type  string
	Value any
}

// Variables lists the session's variables by name.
func (s *Session) Variables() []Variable {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var list []Variable
	for _, name := range slices.Sorted(maps.Keys(s.variables)) {
		v := s.variables[name]
		list = append(list, Variable{name, types.TypeString(v.typ, qualifier), v.pointer.Elem().Interface()})
	}
	return list
}

// qualifier writes types as a cell would.
func qualifier(pkg *types.Package) string {
	if pkg.Path() == lower.CellPath || pkg.Path() == dslPath {
		return ""
	}
	return pkg.Name()
}
