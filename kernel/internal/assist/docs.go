package assist

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"go/doc"
	"go/types"
	"strings"
	"sync"

	"github.com/assay-kernel/assay/kernel/internal/bindings"
	"github.com/assay-kernel/assay/stdlib/words"
)

const dslPath = bindings.Module + "/dsl"

//go:embed docs.json
var docsJSON []byte

// docs holds the doc comments of assay's own packages, under keys such as
// "dsl", "dsl.Responses" and "dsl.Responses.Items".
var docs = sync.OnceValue(func() (index map[string]string) {
	if err := json.Unmarshal(docsJSON, &index); err != nil {
		panic(err)
	}
	index["dsl.Display"] = displayDoc
	return index
})

// displayDoc is here because no package declares the function.
const displayDoc = `Display shows a value as if it were the cell's last expression.

    Display(display.Markdown("**done**"))`

func docOf(object types.Object) string {
	pkg, name := documentedAs(object)
	if pkg == nil {
		return ""
	}
	return docs()[strings.TrimSuffix(strings.TrimPrefix(pkg.Path(), bindings.Module+"/")+"."+name, ".")]
}

func summaryOf(object types.Object) string {
	return words.Wrap(new(doc.Package).Synopsis(docOf(object)), "")
}

// documentedAs returns an object's package and its name in that package's
// documentation, such as "Builder.Len".
func documentedAs(object types.Object) (*types.Package, string) {
	switch object := object.(type) {
	case *types.PkgName:
		return object.Imported(), ""
	case *types.TypeName:
		// An alias without a comment of its own is told by the type it stands for.
		if target := namedOf(object.Type()); target != nil && target.Obj() != object && !isOwn(object.Pkg()) {
			return target.Obj().Pkg(), target.Obj().Name()
		}
	case *types.Func:
		if receiver := object.Signature().Recv(); receiver != nil && namedOf(receiver.Type()) != nil {
			return object.Pkg(), namedOf(receiver.Type()).Obj().Name() + "." + object.Name()
		}
	case *types.Var:
		if object.IsField() {
			return object.Pkg(), ownerOf(object) + "." + object.Name()
		}
	}
	return object.Pkg(), object.Name()
}

func ownerOf(field *types.Var) string {
	for _, candidate := range objectsOf(field.Pkg().Scope()) {
		named, isNamed := candidate.Type().(*types.Named)
		structure, isStruct := candidate.Type().Underlying().(*types.Struct)
		if !isNamed || !isStruct {
			continue
		}
		for other := range structure.Fields() {
			if other == field {
				return named.Obj().Name()
			}
		}
	}
	return ""
}

// linkTo points to the documentation of another project's package.
func linkTo(object types.Object) string {
	pkg, name := documentedAs(object)
	switch {
	case pkg == nil:
		return "See https://pkg.go.dev/builtin#" + name
	case fromCell(pkg) || isOwn(pkg):
		return ""
	}
	return strings.TrimSuffix("See https://pkg.go.dev/"+pkg.Path()+"#"+name, "#")
}

func namedOf(t types.Type) *types.Named {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	named, _ := types.Unalias(t).(*types.Named)
	return named
}

func isOwn(pkg *types.Package) bool {
	return pkg != nil && strings.HasPrefix(pkg.Path(), bindings.Module+"/")
}

func hasDocs(t types.Type) bool { return namedOf(t) != nil && isOwn(namedOf(t).Obj().Pkg()) }

// verbs are the exported methods of dsl.Env.
var verbs = sync.OnceValue(func() (exported []*types.Func) {
	dsl, err := bindings.Import(dslPath)
	if err != nil {
		panic(err)
	}
	for _, method := range methodsOf(dsl.Scope().Lookup("Env").Type()) {
		if method.Exported() {
			exported = append(exported, method.(*types.Func))
		}
	}
	return exported
})

// behindVerb returns the method behind a bare verb, and any other object as it
// is.
func behindVerb(object types.Object) types.Object {
	if object == nil || !isOwn(object.Pkg()) {
		return object
	}
	for _, verb := range verbs() {
		if verb.Name() == object.Name() && types.Identical(verb.Type(), object.Type()) {
			return verb
		}
	}
	return object
}

// Verbs lists the verbs, each with the first sentence of its documentation.
func Verbs() string {
	width := 0
	for _, verb := range verbs() {
		width = max(width, len(verb.Name()))
	}
	var page strings.Builder
	for _, verb := range verbs() {
		summary := strings.TrimPrefix(new(doc.Package).Synopsis(docOf(verb)), verb.Name()+" ")
		indent := strings.Repeat(" ", width+2)
		fmt.Fprintf(&page, "%-*s  %s\n", width, verb.Name(), strings.ReplaceAll(words.Wrap(summary, ""), "\n", "\n"+indent))
	}
	return page.String() + "\nType ?Name for a verb's options and an example, and %help for the commands."
}
