package lower

import (
	"fmt"
	"go/types"
	"strconv"
	"strings"

	"github.com/assay-kernel/assay/kernel/internal/lower/forge"
)

// Spell writes a type as Go source, without aliases or parameter names. Where
// name returns any text for the type or a part of it, that is used instead; it
// must do so for every named type.
func Spell(t types.Type, name func(types.Type) string) string {
	t = types.Unalias(t)
	if text := name(t); text != "" {
		return text
	}
	switch t := t.(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].Name()
	case *types.Pointer:
		return "*" + Spell(t.Elem(), name)
	case *types.Slice:
		return "[]" + Spell(t.Elem(), name)
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), Spell(t.Elem(), name))
	case *types.Map:
		return "map[" + Spell(t.Key(), name) + "]" + Spell(t.Elem(), name)
	case *types.Chan:
		return channelDirections[t.Dir()].String() + " (" + Spell(t.Elem(), name) + ")"
	case *types.Signature:
		return "func" + spellSignature(t, name)
	case *types.Struct:
		return spellStruct(t, name)
	case *types.Interface:
		var members []string
		for method := range t.Methods() {
			members = append(members, method.Name()+spellSignature(method.Signature(), name))
		}
		return forge.Literal("interface", members)
	}
	return t.String()
}

func spellSignature(t *types.Signature, name func(types.Type) string) string {
	var in, out []string
	for i := range t.Params().Len() {
		parameter := t.Params().At(i).Type()
		if t.Variadic() && i == t.Params().Len()-1 {
			in = append(in, "..."+Spell(parameter.(*types.Slice).Elem(), name))
		} else {
			in = append(in, Spell(parameter, name))
		}
	}
	for result := range t.Results().Variables() {
		out = append(out, Spell(result.Type(), name))
	}
	text := "(" + strings.Join(in, ", ") + ")"
	switch len(out) {
	case 0:
		return text
	case 1:
		return text + " " + out[0]
	}
	return text + " (" + strings.Join(out, ", ") + ")"
}

func spellStruct(t *types.Struct, name func(types.Type) string) string {
	members := make([]string, t.NumFields())
	for i := range members {
		members[i] = Spell(t.Field(i).Type(), name)
		if !t.Field(i).Embedded() {
			members[i] = t.Field(i).Name() + " " + members[i]
		}
		if t.Tag(i) != "" {
			members[i] += " " + strconv.Quote(t.Tag(i))
		}
	}
	return forge.Literal("struct", members)
}
