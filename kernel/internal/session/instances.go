package session

import (
	"go/token"
	"go/types"

	"github.com/assay-kernel/assay/kernel/internal/lower"
)

// A flow passes one type parameter, perhaps inside a larger type, to another.
type flow struct {
	to       *types.TypeParam
	grows    bool
	position token.Pos
}

// instantiationCycle finds generic code that needs endlessly many instances. The
// checker does not look for it once it has found an unused variable.
func (c *checked) instantiationCycle() []problem {
	flows := c.flows()
	for from, outgoing := range flows {
		for _, f := range outgoing {
			if f.grows && reaches(flows, f.to, from, map[*types.TypeParam]bool{}) {
				return []problem{{f.position, "instantiation cycle"}}
			}
		}
	}
	return nil
}

func (c *checked) flows() map[*types.TypeParam][]flow {
	flows := map[*types.TypeParam][]flow{}
	for ident, instance := range c.info.Instances {
		generic := c.info.Uses[ident].Type().(interface{ TypeParams() *types.TypeParamList })
		for i := range instance.TypeArgs.Len() {
			argument, to := types.Unalias(instance.TypeArgs.At(i)), generic.TypeParams().At(i)
			visitParts(argument, func(part types.Type) {
				if from, ok := part.(*types.TypeParam); ok {
					flows[from] = append(flows[from], flow{to, part != argument, ident.Pos()})
					// A receiver declares its parameters, which take the type's.
					if c.isReceiver(ident.Pos()) {
						flows[to] = append(flows[to], flow{to: from})
					}
				}
			})
		}
	}
	return flows
}

func (c *checked) isReceiver(pos token.Pos) bool {
	for _, d := range c.unit.all() {
		if d.receiver != "" && d.node.Pos() <= pos && pos < d.name.Pos() {
			return true
		}
	}
	return false
}

func reaches(flows map[*types.TypeParam][]flow, from, goal *types.TypeParam, seen map[*types.TypeParam]bool) bool {
	seen[from] = true
	for _, f := range flows[from] {
		if !seen[f.to] && reaches(flows, f.to, goal, seen) {
			return true
		}
	}
	return from == goal
}

// visitParts calls visit for t and each type that its spelling holds.
func visitParts(t types.Type, visit func(types.Type)) {
	lower.Spell(t, func(part types.Type) string {
		visit(part)
		named, ok := part.(*types.Named)
		if !ok {
			return ""
		}
		for argument := range named.TypeArgs().Types() {
			visitParts(argument, visit)
		}
		return named.Obj().Name()
	})
}
