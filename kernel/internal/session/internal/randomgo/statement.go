package randomgo

import (
	"fmt"
	"slices"
	"strings"
)

type label struct {
	name string
	used bool
}

const maxNesting = 3

func (w *writer) statement() string {
	simple := []func() string{w.define, w.assignment, w.assignment, w.update, w.swap, w.commaOK, w.callStatement, w.output, w.jump}
	if w.nesting < maxNesting {
		simple = append(simple, w.ifStatement, w.loop, w.loop, w.switchStatement, w.typeSwitch, w.deferring, w.capturing)
	}
	return w.oneOf(simple...)
}

func (w *writer) block() string {
	defer w.enter()()
	w.nesting++
	defer func() { w.nesting-- }()
	var lines []string
	for range w.IntN(3) + w.IntN(2) {
		lines = append(lines, w.statement())
	}
	return strings.Join(lines, "\n")
}

func (w *writer) define() string {
	typ := w.anyType()
	pattern := w.pick("%s := ‹"+typ+"›", "var %s "+typ+" = "+w.hole(typ))
	if slices.Contains(w.valueTypes(), typ) && w.IntN(4) == 0 {
		pattern = "var %s " + typ
	}
	text := w.fill(pattern)
	name := w.declare(typ).name
	return strings.Replace(text, "%s", name, 1) + "\n_ = " + name
}

// target returns something to assign to, which is blank if there is nothing.
func (w *writer) target(typ string) string {
	places := w.places(typ, true)
	for _, v := range w.scope {
		if v.typ == "map[string]"+typ {
			places = append(places, v.name+"[‹string?›]")
		}
	}
	if len(places) == 0 {
		return "_"
	}
	return w.fill(w.pick(places...))
}

// assignable picks a type for which there is a target, if it soon finds one.
func (w *writer) assignable() string {
	typ := w.anyType()
	for try := 0; try < 20 && w.target(typ) == "_"; try++ {
		typ = w.anyType()
	}
	return typ
}

func (w *writer) assignment() string {
	typ := w.assignable()
	return w.target(typ) + " = " + w.fill(w.hole(typ))
}

func (w *writer) update() string {
	typ := w.pick("int", "int", "uint8", "int32", "float64", w.level)
	target := w.target(typ)
	if target == "_" {
		return w.assignment()
	}
	return target + w.fill(w.pick("++", "--", " += "+w.hole(typ), " -= "+w.hole(typ)))
}

func (w *writer) swap() string {
	typ, other := w.assignable(), w.assignable()
	a, b := w.target(typ), w.target(typ)
	if a != "_" && b != "_" && w.IntN(2) == 0 {
		return fmt.Sprintf("%s, %s = %[2]s, %[1]s", a, b)
	}
	return a + ", " + w.target(other) + " = " + w.fill(w.holes([]string{typ, other}))
}

func (w *writer) commaOK() string {
	typ, source := w.point, "‹map[string]"+w.point+"›[‹string?›]"
	if w.IntN(2) == 0 {
		typ = w.pick(w.valueTypes()...)
		source = "‹any›.(" + typ + ")"
	}
	if source = w.fill(source); w.IntN(2) == 0 {
		return w.target(typ) + ", " + w.target("bool") + " = " + source
	}
	return fmt.Sprintf("%s, %s := %s\n_, _ = %[1]s, %[2]s", w.declare(typ).name, w.declare("bool").name, source)
}

func (w *writer) callStatement() string {
	if len(w.functions) == 0 || len(w.loops) > 1 || w.IntN(2) == 0 {
		return w.fill(w.pick("‹*"+w.point+"›.move(‹int?›)", "copy(‹[]int›, ‹[]int›)", "delete(‹map[string]int›, ‹string?›)",
			"clear(‹"+w.pick("[]float64", "map[string]any")+"›)", "slices.Sort(‹[]int›)", "slices.Reverse(‹[]"+w.point+"›)"))
	}
	f := w.functions[w.IntN(len(w.functions))]
	var targets []string
	for _, result := range f.results {
		targets = append(targets, w.target(w.pick(result, result, "any")))
	}
	return strings.Join(targets, ", ") + " = " + w.fill(w.call(f))
}

func (w *writer) output() string {
	if w.pure || len(w.scope) == 0 {
		return w.update()
	}
	if w.IntN(4) > 0 {
		return w.print(w.scope[w.IntN(len(w.scope))])
	}
	risk := w.pick("‹[]int›[‹int8›]", "‹int› / ‹int›", "‹any›.(int)", "‹any›.(getter)", "‹string›[‹uint8›:]", "‹int› << ‹int8›")
	return "try(func() { fmt.Println(" + w.fill(risk) + ") })"
}

func (w *writer) print(v variable) string {
	shown := v.name
	switch {
	case strings.HasPrefix(v.typ, "*"):
		shown = "*" + shown
	case strings.HasPrefix(v.typ, "func"):
		shown += "(2)"
	}
	return fmt.Sprintf(`fmt.Printf("%s %%T %s\n", %s, %[3]s)`, v.name, w.pick("%v", "%+v", "%#v"), shown)
}

func (w *writer) returnStatement() string { return "return " + w.fill(w.holes(w.results)) }

func (w *writer) jump() string {
	var jump string
	switch {
	case w.results != nil && w.IntN(2) == 0:
		jump = w.returnStatement()
	case len(w.loops) > 0:
		jump = w.pick("break", "continue")
		if w.IntN(2) == 0 {
			loop := w.loops[w.IntN(len(w.loops))]
			loop.used, jump = true, jump+" "+loop.name
		}
	default:
		return w.output()
	}
	return w.fill("if ‹bool› {\n") + jump + "\n}"
}

func (w *writer) ifStatement() string {
	defer w.enter()()
	start := "if "
	if w.IntN(3) == 0 {
		value := w.expression("int")
		start = fmt.Sprintf("if %s := %s; %[1]s > 1 || ", w.declare("int").name, value)
	}
	text := start + w.fill("(‹bool›) {\n") + w.block() + "\n}"
	if w.IntN(2) == 0 {
		text += " else {\n" + w.block() + "\n}"
	}
	return text
}

func (w *writer) loop() string {
	defer w.enter()()
	forms := []struct{ header, key, value string }{
		{"KEY := 0; KEY < 3; KEY++", "int", ""},
		{"KEY, VALUE := 0, 5; KEY < VALUE; KEY, VALUE = KEY+1, VALUE-1", "int", "int"},
		{"KEY := range (‹uint8› & 3)", "uint8", ""},
		{"KEY := range upTo(3)", "int", ""},
		{"KEY, VALUE := range (‹[]int›)", "int", "int"},
		{"KEY, VALUE := range (‹[]" + w.point + "›)", "int", w.point},
		{"KEY, VALUE := range (‹[3]int›)", "int", "int"},
		{"KEY, VALUE := range (‹string›)", "int", "int32"},
		{"KEY, VALUE := range keys(‹map[string]int›)", "int", "string"},
		{"KEY, VALUE := range slices.Backward(‹[]any›)", "int", "any"},
	}
	form := forms[w.IntN(len(forms))]
	header, used := w.fill(form.header), ""
	for _, counter := range [][2]string{{"KEY", form.key}, {"VALUE", form.value}} {
		if counter[1] != "" {
			name := w.declare(counter[1]).name
			w.scope[len(w.scope)-1].fixed = true
			header, used = strings.ReplaceAll(header, counter[0], name), used+"_ = "+name+"\n"
		}
	}
	loop := &label{name: w.fresh("").name}
	w.loops = append(w.loops, loop)
	text := "for " + header + " {\n" + used + w.block() + "\n}"
	w.loops = w.loops[:len(w.loops)-1]
	if loop.used {
		return loop.name + ":\n" + text
	}
	return text
}

func (w *writer) switchStatement() string {
	tag, test := "", "case (‹bool›), (‹bool›):\n"
	if w.IntN(2) == 0 {
		tag, test = "(‹int› & 3)", "case ‹int› & 3, ‹int›:\n"
	}
	text, clauses := w.fill("switch "+tag+" {\n"), 1+w.IntN(3)
	defaultAt := w.IntN(clauses + 1)
	for i := range clauses {
		if i == defaultAt {
			text += "default:\n"
		} else {
			text += w.fill(test)
		}
		text += w.block() + "\n"
		if i < clauses-1 && w.IntN(3) == 0 {
			text += "fallthrough\n"
		}
	}
	return text + "}"
}

func (w *writer) typeSwitch() string {
	name := w.fresh("").name
	text := w.fill("switch " + name + " := (‹any›).(type) {\n")
	for _, clause := range [][2]string{{"int", "int"}, {w.point, w.point}, {"getter", "getter"}, {"float64, string, nil", "any"}} {
		if w.IntN(3) > 0 {
			leave := w.enter()
			w.scope = append(w.scope, variable{name: name, typ: clause[1]})
			text += "case " + clause[0] + ":\n" + w.block() + "\n"
			leave()
		}
	}
	return text + "default:\n_ = " + name + "\n}"
}

func (w *writer) deferring() string {
	return w.detached(func() string {
		argument := w.expression("int")
		leave := w.enter()
		deferred := fmt.Sprintf("defer func(%s int) {\nrecover()\n%s\n}(%s)\n", w.declare("int").name, w.block(), argument)
		leave()
		return "func() {\n" + deferred + w.block() + w.pick("", "\npanic(1)") + "\n}()"
	})
}

// capturing keeps closures and method values from each turn of a loop, and calls
// them after it.
func (w *writer) capturing() string {
	list := w.fresh("").name
	text := fmt.Sprintf("{\nvar %s []func() int\n", list)
	leave := w.enter()
	counter := w.declare("int").name
	w.scope[len(w.scope)-1].fixed = true
	text += fmt.Sprintf("for %s := 0; %[1]s < 2; %[1]s++ {\n%s\n", counter, w.define())
	text += fmt.Sprintf("%s = append(%[1]s, %s.Get, func() int {\n%s\nreturn %s + %s\n})\n}\n",
		list, w.expression(w.pick(w.point, w.record, "getter")), w.detached(w.update), counter, w.expression("int"))
	leave()
	return text + fmt.Sprintf("for _, f := range %s {\nn := f()\n%s = n\n}\n}", list, w.target("int"))
}
