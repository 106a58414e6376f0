package lower

import (
	"go/constant"
	"reflect"

	"golang.org/x/tools/go/ssa"
)

// constantValue returns the checker's exact value, rounded once to its type.
func constantValue(c *ssa.Const, t reflect.Type) reflect.Value {
	if c.Value == nil {
		return reflect.Zero(t)
	}
	v := reflect.New(t).Elem()
	switch {
	case v.CanInt():
		v.SetInt(c.Int64())
	case v.CanUint():
		v.SetUint(c.Uint64())
	case v.Kind() == reflect.Float32:
		rounded, _ := constant.Float32Val(constant.ToFloat(c.Value))
		v.SetFloat(float64(rounded))
	case v.CanFloat():
		v.SetFloat(c.Float64())
	case v.CanComplex():
		v.SetComplex(c.Complex128())
	case v.Kind() == reflect.Bool:
		v.SetBool(constant.BoolVal(c.Value))
	default:
		v.SetString(constant.StringVal(c.Value))
	}
	return v
}
