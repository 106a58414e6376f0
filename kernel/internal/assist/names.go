package assist

import (
	"go/ast"
	"slices"

	"github.com/assay-kernel/assay/dsl"
	"github.com/assay-kernel/assay/kernel/internal/session"
	"github.com/assay-kernel/assay/stdlib/report"
	"github.com/assay-kernel/assay/stdlib/table"
)

// names are what the data in some variables call their parts.
type names struct {
	systems, items, figures, tableNames   []Match
	systemTables, itemTables, otherTables []*table.Table
}

// namesInUse looks in the variables that the site's statement mentions, or in
// all if those hold no data.
func namesInUse(s *session.Session, at site) names {
	mentioned := map[string]bool{}
	for _, parent := range at.parents {
		if _, isBody := parent.(*ast.BlockStmt); isBody {
			break
		}
		for node := range ast.Preorder(parent) {
			if name, ok := node.(*ast.Ident); ok {
				mentioned[name.Name] = true
			}
		}
	}
	var near, all names
	anyNear := false
	for _, variable := range s.Variables() {
		if all.add(variable.Value) && mentioned[variable.Name] {
			anyNear = near.add(variable.Value)
		}
	}
	if anyNear {
		return near
	}
	return all
}

// add reports whether the value holds data.
func (n *names) add(value any) (holdsData bool) {
	// A variable can hold a nil or zero value, whose methods panic.
	defer func() { _ = recover() }()
	switch value := value.(type) {
	case *dsl.Responses:
		n.systems = append(n.systems, named("system", value.SystemIDs())...)
		n.items = append(n.items, named("item", value.ItemIDs())...)
		n.systemTables = append(n.systemTables, value.SystemTable().Raw())
		n.itemTables = append(n.itemTables, value.ItemTable().Raw())
	case *dsl.TaskSet:
		n.items = append(n.items, named("item", value.ItemIDs())...)
	case *dsl.Table:
		if value.Raw() != nil {
			n.otherTables = append(n.otherTables, value.Raw())
		}
	case interface{ Report() *report.Report }:
		for _, figure := range value.Report().Figures {
			n.figures = append(n.figures, Match{Text: figure.Name, Kind: "figure"})
		}
		for _, part := range value.Report().Tables {
			n.tableNames = append(n.tableNames, Match{Text: part.Name, Kind: "table"})
			n.otherTables = append(n.otherTables, part.Rows)
		}
	default:
		return false
	}
	return true
}

// tablesFor returns the tables whose columns a function can be given.
func (n names) tablesFor(function string) []*table.Table {
	switch function {
	case "Systems":
		return n.systemTables
	case "Items":
		return n.itemTables
	}
	return slices.Concat(n.otherTables, n.systemTables, n.itemTables)
}
