package randomgo

import (
	"fmt"
	"slices"
	"strings"
)

func (w *writer) constant(typ string) string {
	switch {
	case typ == "string":
		return w.pick(`""`, `"a"`, `"b"`, `"héé"`, `"a" + "c"`)
	case typ == "bool":
		return w.pick("true", "false", "(1 < 2)")
	case strings.HasPrefix(typ, "float"):
		return w.pick("0.1", "2", "(7 / 2)", "(1 / 3.0)", "1e10", "(-1.5)", "0")
	case strings.HasPrefix(typ, "int"):
		return w.pick("0", "1", "3", "(-7)", "127", "(7 / 2)", "'a'", "2.0")
	}
	return w.pick("0", "1", "2", "100", "(1 << 6)")
}

func (w *writer) isNumber(typ string) bool {
	return slices.Contains(integers, typ) || typ == w.level || strings.HasPrefix(typ, "float")
}

// literal writes a value that needs no variable in scope. Slices are never empty
// and references never nil.
func (w *writer) literal(typ string) string {
	switch {
	case w.isNumber(typ) || typ == "string" || typ == "bool":
		return fmt.Sprintf("[1]%s{%s}[0]", typ, w.constant(typ))
	case typ == "any":
		return "any(‹" + w.pick(w.valueTypes()...) + "›)"
	case typ == "getter":
		return "getter(‹" + w.pick(w.level, w.point, w.record) + "›)"
	case typ == "*int":
		return "new(‹int›)"
	case typ == "func(int) int":
		return w.closure()
	case typ == "[3]int":
		return w.pick("[3]int{‹int?›, ‹int?›, ‹int?›}", "[...]int{2: ‹int?›}")
	case strings.HasPrefix(typ, "*"):
		return "(&" + typ[1:] + "{x: ‹int?›})"
	case strings.HasPrefix(typ, "[]"):
		return typ + "{" + strings.Repeat(w.hole(typ[2:])+", ", 1+w.IntN(3)) + "}"
	case strings.HasPrefix(typ, "map"):
		return fmt.Sprintf(`%s{"a": %s, "k": %[2]s}`, typ, w.hole(strings.TrimPrefix(typ, "map[string]")))
	case typ == w.point:
		return "(" + typ + w.pick("{‹int?›, ‹float64?›})", "{Y: ‹float64?›})")
	}
	return "(" + typ + w.pick("{‹"+w.point+"›, ‹string?›, 2, ‹[3]int›})", "{level: ‹"+w.level+"›})")
}

// hole is for a value that will be assigned to typ, and so converted if that is
// an interface.
func (w *writer) hole(typ string) string {
	switch {
	case typ == "any" && w.IntN(3) > 0:
		return w.hole(w.pick(w.valueTypes()...))
	case w.isNumber(typ) || typ == "string" || typ == "bool":
		return "‹" + typ + "?›"
	}
	return "‹" + typ + "›"
}

func (w *writer) closure() string {
	defer w.enter()()
	return fmt.Sprintf("(func(%s int) int { return %s })", w.declare("int").name, w.withoutClosures("int"))
}

// withoutClosures keeps a function value from ever reaching itself.
func (w *writer) withoutClosures(typ string) string {
	scope := w.scope
	defer func() { w.scope = scope }()
	w.scope = slices.DeleteFunc(slices.Clone(scope), func(v variable) bool { return strings.HasPrefix(v.typ, "func") })
	return w.expression(typ)
}

// places lists the variables of a type, and the parts of variables. With
// assignable, each is also addressable.
func (w *writer) places(typ string, assignable bool) []string {
	var found []string
	var visit func(text, t string)
	visit = func(text, t string) {
		if t == typ {
			found = append(found, text)
		}
		switch {
		case t == w.point:
			visit(text+".x", "int")
			visit(text+".Y", "float64")
		case t == w.record:
			visit(text+"."+w.point, w.point)
			visit(text+".x", "int")
			visit(text+".Name", "string")
			visit(text+".level", w.level)
			visit(text+".cells", "[3]int")
		case t == "[3]int":
			visit(text+"[index(‹int?›, 3)]", "int")
		case strings.HasPrefix(t, "*"):
			visit("(*"+text+")", t[1:])
		case strings.HasPrefix(t, "[]"):
			visit(text+"[index(‹int?›, len("+text+"))]", t[2:])
		case strings.HasPrefix(t, "map") && !assignable:
			visit(text+"[‹string?›]", strings.TrimPrefix(t, "map[string]"))
		}
	}
	for _, v := range w.scope {
		if !assignable || !v.fixed {
			visit(v.name, v.typ)
		}
	}
	return found
}

func (w *writer) expression(typ string) string {
	w.depth++
	defer func() { w.depth-- }()
	places := w.places(typ, false)
	if w.depth > 4 {
		places = slices.DeleteFunc(places, func(place string) bool { return strings.Contains(place, "‹") })
	}
	switch {
	case w.depth <= 3 && w.IntN(2) == 0:
		return w.fill(w.pick(w.operations(typ)...))
	case len(places) > 0 && w.IntN(8) > 0:
		return w.fill(w.pick(places...))
	}
	return w.fill(w.literal(typ))
}

// operations lists patterns that yield typ, in which T stands for it.
func (w *writer) operations(typ string) []string {
	patterns := []string{"‹T›"}
	if w.IntN(4) == 0 {
		patterns = []string{"choose(‹bool›, ‹T›, ‹T›)", "new(box[T]).push(‹T›).last()"}
	}
	switch {
	case strings.HasPrefix(typ, "float"):
		patterns = append(patterns, "(‹T› + ‹T?›)", "(‹T?› - ‹T›)", "T(‹T› * ‹T?›)", "(‹T› / ‹T›)", "(-‹T›)", "max(‹T›, ‹T?›)",
			"T(‹"+w.pick(integers...)+"›)", "T(‹float32›)", "T(total(‹[]float64›...))", "T(math.Sqrt(‹float64›))")
	case w.isNumber(typ):
		patterns = append(patterns, "(‹T› "+w.pick("+", "-", "*")+" ‹T?›)", "(‹T?› "+w.pick("&", "|", "^", "&^", "-")+" ‹T›)",
			"(‹T› "+w.pick("/", "%")+" (‹T› | 1))", "(‹T› "+w.pick("<<", ">>")+" (‹"+w.pick(integers...)+"› & 71))",
			"("+w.pick("-", "^")+"‹T›)", "min(‹T›, ‹T?›, ‹T›)", "T(‹"+w.pick(integers...)+"›)", "T(int(tame(‹float64›)))",
			"T(‹getter›.Get())", "T(‹func(int) int›(‹int?›))", "T(len(‹"+w.pick("string", "[]int", "map[string]int")+"›))")
	case typ == "string":
		patterns = append(patterns, "short(‹T› + ‹T?›)", "short(fmt.Sprint(‹any›))", "string(rune(‹uint8›))", "string([]rune(‹T›))", "‹"+w.level+"›.String()")
	case typ == "bool":
		ordered, equatable := w.pick("int", "uint8", "float64", "string", w.level), w.pick("bool", "[3]int", "any", "getter", w.point, w.record)
		patterns = append(patterns, "(!‹T›)", "(‹T› && ‹T?›)", "(‹T› || ‹T›)",
			fmt.Sprintf("(‹%s› %s ‹%[1]s?›)", ordered, w.pick("<", "<=", ">", ">=", "==", "!=")),
			fmt.Sprintf("(‹%s› %s ‹%[1]s›)", equatable, w.pick("==", "!=")))
	case typ == "func(int) int":
	case strings.HasPrefix(typ, "[]"):
		patterns = append(patterns, "append(‹T›[:1:1], "+w.hole(typ[2:])+")", "slices.Clone(‹T›)", "‹T›[:1]",
			"apply(‹[]int›, func(int) "+typ[2:]+" { return "+w.hole(typ[2:])+" })")
	case strings.HasPrefix(typ, "*"):
		for _, place := range w.places(typ[1:], true) {
			patterns = append(patterns, "(&"+place+")")
		}
	}
	for i, pattern := range patterns {
		patterns[i] = strings.NewReplacer("‹T", "‹"+typ, "T(", typ+"(", "[T]", "["+typ+"]").Replace(pattern)
	}
	for _, f := range w.functions {
		if len(f.results) == 1 && f.results[0] == typ && len(w.loops) == 0 {
			patterns = append(patterns, w.call(f))
		}
	}
	return patterns
}

func (w *writer) call(f function) string { return f.name + "(" + w.holes(f.parameters) + ")" }

func (w *writer) holes(types []string) string {
	var list []string
	for _, typ := range types {
		list = append(list, w.hole(typ))
	}
	return strings.Join(list, ", ")
}
