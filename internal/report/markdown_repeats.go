package report

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/secrets"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// A change is told once when at least this many objects have it.
const manyObjects = 3

// repeat is one field's change that many objects share.
type repeat struct {
	field         string
	before, after any
}

type repeated struct {
	repeat
	objects []string
}

// repeatAt returns false for what is more than one value, and for a field other than a label or an
// annotation that comes or goes, which says little without its surroundings.
func repeatAt(path fieldpath.Path, before, after any) (repeat, bool) {
	for _, value := range []any{before, after} {
		switch value.(type) {
		case map[string]any, []any:
			return repeat{}, false
		}
	}
	if len(path) < 2 || path[len(path)-1].InList || before == after {
		return repeat{}, false
	}
	switch parent := path[len(path)-2].Key; parent {
	case "labels", "annotations":
		return repeat{field: strings.TrimSuffix(parent, "s") + " " + code(path[len(path)-1].Key), before: before, after: after}, true
	default:
		return repeat{field: code(path.String()), before: before, after: after}, before != nil && after != nil
	}
}

// foldRepeats finds the repeated changes and takes them out of the entries' diffs.
func foldRepeats(all []*entry) []*repeated {
	var found []*repeated
	byRepeat := map[repeat]*repeated{}
	changed := slices.DeleteFunc(slices.Clone(all), func(e *entry) bool { return e.verb != verbModify || e.Before == nil })
	for _, e := range changed {
		for _, difference := range fieldpath.Compare(outsideSchemas(e.Before), outsideSchemas(e.After)) {
			key, single := repeatAt(difference.Path, difference.Before, difference.After)
			if !single {
				continue
			}
			if byRepeat[key] == nil {
				byRepeat[key] = &repeated{repeat: key}
				found = append(found, byRepeat[key])
			}
			if r, name := byRepeat[key], e.Object.String(); len(r.objects) == 0 || r.objects[len(r.objects)-1] != name {
				r.objects = append(r.objects, name)
			}
		}
	}
	if found = slices.DeleteFunc(found, func(r *repeated) bool { return len(r.objects) < manyObjects }); len(found) == 0 {
		return nil
	}
	for _, e := range changed {
		e.fold(func(path fieldpath.Path, before, after any) bool {
			key, single := repeatAt(path, before, after)
			return single && byRepeat[key] != nil && len(byRepeat[key].objects) >= manyObjects
		})
	}
	slices.SortStableFunc(found, func(a, b *repeated) int { return len(b.objects) - len(a.objects) })
	return found
}

// outsideSchemas leaves out a CRD's spec, which has a summary of its own.
func outsideSchemas(fields map[string]any) any {
	if fields["kind"] == "CustomResourceDefinition" {
		return map[string]any{"metadata": fields["metadata"]}
	}
	return fields
}

func (e *entry) fold(told func(path fieldpath.Path, before, after any) bool) {
	without := func(fields, other map[string]any, told func(fieldpath.Path, any, any) bool) (map[string]any, bool) {
		return fieldpath.Rewrite(fields, other, func(path fieldpath.Path, value, otherValue any) (any, fieldpath.Edit) {
			if told(path, value, otherValue) {
				return nil, fieldpath.Delete
			}
			return nil, fieldpath.Descend
		})
	}
	before, beforeFolded := without(e.Before, e.After, told)
	after, afterFolded := without(e.After, e.Before, func(path fieldpath.Path, after, before any) bool { return told(path, before, after) })
	if !beforeFolded && !afterFolded {
		return
	}
	if e.Before, e.After, e.folded = before, after, reflect.DeepEqual(before, after); !e.folded {
		source := secrets.SourceLine(e.AfterText)
		e.BeforeText, e.AfterText = source+manifest.Format(before), source+manifest.Format(after)
	}
}

func (r *repeated) line() string {
	value := func(value any) string { return code(fmt.Sprint(value)) }
	change := value(r.before) + " → " + value(r.after)
	if r.before == nil {
		change = "added, " + value(r.after)
	} else if r.after == nil {
		change = "removed"
	}
	where := count(len(r.objects), "object")
	if len(r.objects) <= 6 {
		where = list(r.objects, 6, code)
	}
	return fmt.Sprintf("- %s: %s, in %s\n", capital(r.field), change, where)
}

func markdownRepeats(c *comment, parent *section, all []*entry) {
	in := &section{parent: parent, text: "\n**Repeated changes**, left out of the diffs below\n\n"}
	for _, r := range foldRepeats(all) {
		c.add(in, rankOverview, "repeated change", r.line())
	}
	var folded []string
	for _, e := range all {
		if e.folded {
			folded = append(folded, e.Object.String())
		}
	}
	if len(folded) > 0 {
		c.add(in, rankOverview, "repeated change", "- Nothing else changes in "+count(len(folded), "object")+".\n")
		c.add(in, rankChange, "list", "\n<details><summary>Which objects</summary>\n\n"+list(folded, 200, code)+"\n\n</details>\n")
	}
}
