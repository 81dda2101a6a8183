package valuereads

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"
)

const (
	// A chart that takes more steps than this counts as reading everything.
	mostSteps = 1_000_000
	// A template that includes itself is followed this deep.
	mostRecursion = 2
)

// analysis is the state of one call of Of.
type analysis struct {
	// templates are by name. Two charts may define the same.
	templates map[string][]*template
	inOrder   []*template
	// entries are the files that Helm renders, and helpers all that the charts define.
	entries, helpers []entry
	// results holds what each template prints, by its name and dot.
	results map[string]value
	// texts may be passed to tpl, with any of tplDots.
	texts   map[string]bool
	tplDots value
	// guessing says that the dot is a guess, so that printing it proves nothing.
	guessing bool
	steps    int
}

type template struct {
	tree    *parse.Tree
	called  bool
	running int
}

type entry struct {
	*template
	dot value
}

// Of returns what the chart can read. The strings in the tables of values count as templates, if it calls tpl.
func Of(chart Chart, values ...map[string]any) Reads {
	a := &analysis{templates: map[string][]*template{}, results: map[string]value{}, texts: map[string]bool{}}
	root := &place{}
	a.load(chart, chart.Name, root, root)
	for _, e := range a.entries {
		a.follow(e.template, e.dot)
	}
	for _, table := range values {
		a.noteValues(table)
	}
	a.followTpl()
	// Nothing includes these here, but a parent chart or a value might.
	a.guessing = true
	for _, e := range a.helpers {
		if !e.called {
			a.follow(e.template, e.dot)
		}
	}
	root.whole = root.whole || a.steps > mostSteps
	return Reads{root: root}
}

// load returns the dot of the chart's templates.
func (a *analysis) load(chart Chart, folder string, values, top *place) value {
	subcharts := map[string]value{}
	dot := value{{table: &table{isRoot: true, fields: map[string]value{"Values": {{place: values}}, "Subcharts": tableOf(subcharts)}}}}
	for _, name := range slices.Sorted(maps.Keys(chart.Templates)) {
		file, defined := a.parse(path.Join(folder, name), string(chart.Templates[name]), dot)
		if file != nil && !strings.HasPrefix(path.Base(name), "_") {
			a.entries = append(a.entries, entry{file, dot})
		}
		for _, helper := range defined {
			a.helpers = append(a.helpers, entry{helper, dot})
		}
	}
	for _, file := range chart.Files {
		a.noteText(string(file))
	}
	for _, subchart := range chart.Subcharts {
		for _, dependency := range chart.dependenciesOn(subchart.Name) {
			name := cmp.Or(dependency.Alias, dependency.Name)
			own := values.child(name)
			own.parent = values
			subcharts[name] = a.load(subchart, path.Join(folder, "charts", name), own, top)
			dependency.read(values, own, top)
		}
	}
	return dot
}

// parse returns a text's own template, if it has one, and those that it defines.
func (a *analysis) parse(name, source string, dot value) (own *template, defined []*template) {
	trees, tree := map[string]*parse.Tree{}, parse.New(name)
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(source, "", "", trees); err != nil {
		// It may be one piece of a template, so its words count.
		if strings.Contains(source, ".Values") {
			for _, found := range regexp.MustCompile(`\.Values(\.\w+)*`).FindAllString(source, -1) {
				dot.path(strings.Split(found, ".")[1:]).readWhole()
			}
		}
		return nil, nil
	}
	for _, treeName := range slices.Sorted(maps.Keys(trees)) {
		t := &template{tree: trees[treeName]}
		a.templates[treeName], a.inOrder = append(a.templates[treeName], t), append(a.inOrder, t)
		if treeName == name {
			own = t
		} else {
			defined = append(defined, t)
		}
	}
	return own, defined
}

// follow returns what the template prints, where that is a single text.
func (a *analysis) follow(t *template, dot value) value {
	if t.running >= mostRecursion {
		dot.readTables(false)
		return unknown()
	}
	t.called = true
	t.running++
	r := run{analysis: a, variables: []*variable{{name: "$", value: union(dot)}}}
	r.list(t.tree.Root, dot)
	t.running--
	if len(r.printed) != 1 {
		return unknown()
	}
	return union(r.printed[0], text(""))
}

func (a *analysis) include(name, dot value) value {
	var call strings.Builder
	name.spell(&call)
	call.WriteString(" ")
	dot.spell(&call)
	if result, known := a.results[call.String()]; known {
		return result
	}
	a.results[call.String()] = unknown()
	var result value
	for _, t := range a.named(name.globs()) {
		result = union(result, a.follow(t, dot))
	}
	if result != nil {
		a.results[call.String()] = result
	}
	return a.results[call.String()]
}

func (a *analysis) named(globs []string) []*template {
	var found []*template
	for _, glob := range globs {
		if !isGlob(glob) {
			found = append(found, a.templates[glob]...)
			continue
		}
		for _, t := range a.inOrder {
			if matches(glob, t.tree.Name) {
				found = append(found, t)
			}
		}
	}
	return found
}

func (a *analysis) use(values ...value) {
	for _, v := range values {
		v.readTables(!a.guessing)
	}
}
