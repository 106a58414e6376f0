package lower

import (
	"golang.org/x/tools/go/ssa"
)

func inCompilerOrder(block *ssa.BasicBlock) []ssa.Instruction { return block.Instrs }
