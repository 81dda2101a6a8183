package valuereads

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// anyText stands in a glob for what is only known when the chart renders.
const anyText = "*"

// More globs than this are taken for any text.
const mostTexts = 64

// value is all that an expression of a template may be.
type value []option

// option is a place in the values, a table that a template has made, or else a text that fits a glob.
type option struct {
	place *place
	table *table
	text  string
}

// table is a dict, a list, whose items have their position or anyText for a key, or what a chart's templates get as their dot.
type table struct {
	fields map[string]value
	// isRoot marks that dot, and isPath the list of the keys in a text with dots.
	isRoot, isPath bool
}

func unknown() value { return text(anyText) }

func text(globs ...string) value {
	if len(globs) > mostTexts {
		return unknown()
	}
	var v value
	for _, glob := range globs {
		v = append(v, option{text: glob})
	}
	return v
}

func tableOf(fields map[string]value) value { return value{{table: &table{fields: fields}}} }

func union(values ...value) value {
	var all value
	for _, v := range values {
		for _, o := range v {
			if !slices.Contains(all, o) {
				all = append(all, o)
			}
		}
	}
	return all
}

// globs returns the texts that the value may be.
func (v value) globs() []string {
	var globs []string
	for _, o := range v {
		if o.place != nil || o.table != nil {
			return []string{anyText}
		}
		globs = append(globs, o.text)
	}
	if len(globs) == 0 || len(globs) > mostTexts {
		return []string{anyText}
	}
	return globs
}

// field notes that the key is reached, and returns its value.
func (v value) field(key string) value {
	var found value
	for _, o := range v {
		switch {
		case o.place != nil:
			for _, p := range o.place.reach(key) {
				found = append(found, option{place: p})
			}
		case o.table != nil:
			found = append(found, o.table.field(key)...)
		default:
			found = append(found, unknown()...)
		}
	}
	return union(found)
}

func (t *table) field(key string) value {
	var found value
	hasKey := false
	for _, name := range slices.Sorted(maps.Keys(t.fields)) {
		if isGlob(name) || matches(key, name) {
			found, hasKey = append(found, t.fields[name]...), true
		}
	}
	// Such as .Release, which holds no value of the user's.
	if !hasKey {
		return unknown()
	}
	return found
}

// index is field for a key that is computed. One with dots may also be a path, which a template walks key by key.
func (v value) index(key value) value {
	var found value
	for _, glob := range key.globs() {
		found = union(found, v.field(glob))
		if strings.Contains(glob, ".") {
			found = union(found, v.path(strings.Split(glob, ".")))
		}
	}
	return found
}

func (v value) path(keys []string) value {
	for _, key := range keys {
		v = v.field(key)
	}
	return v
}

func (v value) readWhole() { v.readTables(true) }

// readTables reads the value whole, but the dot of a chart only if roots is set.
func (v value) readTables(roots bool) {
	for _, o := range v {
		if o.place != nil {
			o.place.readWhole()
		}
		if o.table != nil && (roots || !o.table.isRoot) {
			for _, field := range o.table.fields {
				field.readTables(roots)
			}
		}
	}
}

// overwrite notes that these keys of the value's tables may now hold any text.
func (v value) overwrite(keys []string) {
	for _, o := range v {
		for _, key := range keys {
			if o.table != nil {
				o.table.fields[key] = union(o.table.fields[key], unknown())
			}
		}
	}
}

// spell writes equal values alike.
func (v value) spell(out *strings.Builder) {
	for _, o := range v {
		if o.table == nil || o.table.isRoot {
			fmt.Fprintf(out, "%p%p%q", o.place, o.table, o.text)
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(o.table.fields)) {
			fmt.Fprintf(out, "%q(", name)
			o.table.fields[name].spell(out)
			out.WriteString(")")
		}
		out.WriteString(";")
	}
}
