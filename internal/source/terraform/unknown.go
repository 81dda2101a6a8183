package terraform

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// placeholder stands for a value that is not known until the apply. It is a valid name, label and namespace.
const placeholder = "known-after-apply"

// unknowns names the arguments that are not known until the apply.
type unknowns struct {
	// replaced have the placeholder. guessed are taken to stay as they are, or to be absent if they are new.
	replaced, guessed []string
	// chart says that there is nothing to render.
	chart bool
}

func (u unknowns) any() bool { return len(u.replaced)+len(u.guessed) > 0 || u.chart }

func (u unknowns) limits(address string) (limits []side.Unchecked) {
	add := func(names []string, consequence string) {
		if len(names) > 0 {
			limits = append(limits, side.Unchecked{
				Message: fmt.Sprintf("Not known until the apply: %s of %s. %s", strings.Join(names, ", "), address, consequence),
				Fix:     "To see all, first apply what it refers to, with -target, and plan again.",
			})
		}
	}
	if u.chart {
		add([]string{"the chart"}, "So its objects are not known.")
		return limits
	}
	add(u.replaced, "The text "+placeholder+" stands in.")
	add(u.guessed, "What the state has there stands in, if anything, so the objects may differ in any way.")
	return limits
}

// isMarked reports whether a mark, or any below it, is true.
func isMarked(mark any) bool {
	switch mark := mark.(type) {
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(mark)), isMarked)
	case []any:
		return slices.ContainsFunc(mark, isMarked)
	}
	return mark == true
}

func markAt(marks any, i int) any {
	if list, _ := marks.([]any); i < len(list) {
		return list[i]
	}
	return nil
}

// knownAfter returns the attributes of a resource after the apply, with something in the place of each unknown one.
func knownAfter(c change) (after map[string]any, u unknowns) {
	after, before, marks := map[string]any{}, fieldpath.Get[map[string]any](c.Before), fieldpath.Get[map[string]any](c.AfterUnknown)
	maps.Copy(after, fieldpath.Get[map[string]any](c.After))
	for _, name := range slices.Sorted(maps.Keys(marks)) {
		mark := marks[name]
		isList := mark != true
		switch {
		case !isMarked(mark), slices.Contains([]string{"id", "metadata", "manifest", "resources", "status", "description", "timeout", "timeouts"}, name):
		case name == "chart" || name == "repository":
			u.chart = true
		case name == "name" || name == "namespace":
			after[name], u.replaced = placeholder, append(u.replaced, "the "+name)
		case strings.HasPrefix(name, "repository_"):
			// A login bears on no object.
			after[name] = before[name]
		case name == "values" && isList:
			after[name] = u.documents(fieldpath.Get[[]any](after[name]), mark, fieldpath.Get[[]any](before[name]))
		case strings.HasPrefix(name, "set") && isList:
			after[name] = u.assignments(name, fieldpath.Get[[]any](after[name]), mark)
		default:
			after[name], u.guessed = before[name], append(u.guessed, name)
		}
	}
	return after, u
}

// documents gives each unknown one the next of the old that is no longer there. To leave it out would show all its values as lost.
func (u *unknowns) documents(documents []any, marks any, old []any) []any {
	documents = slices.Clone(documents)
	old = slices.DeleteFunc(slices.Clone(old), func(document any) bool {
		text, _ := document.(string)
		return text == "" || slices.Contains(documents, any(text))
	})
	for i := range documents {
		if !isMarked(markAt(marks, i)) {
			continue
		}
		if u.guessed = append(u.guessed, fmt.Sprintf("values[%d]", i)); len(old) > 0 {
			documents[i], old = old[0], old[1:]
		}
	}
	return documents
}

func (u *unknowns) assignments(argument string, items []any, marks any) (known []any) {
	for i, item := range items {
		fields, mark := maps.Clone(fieldpath.Get[map[string]any](item)), markAt(marks, i)
		name, isNamed := fields["name"].(string)
		if !isNamed {
			u.guessed = append(u.guessed, fmt.Sprintf("%s[%d]", argument, i))
			continue
		}
		if valueMark := fieldpath.Get[any](mark, "value"); isMarked(valueMark) {
			u.replaced = append(u.replaced, fmt.Sprintf("%s %q", argument, name))
			if argument == "set_list" {
				fields["value"] = withPlaceholders(fields["value"], valueMark)
			} else {
				fields["value"] = placeholder
			}
		}
		known = append(known, fields)
	}
	return known
}

func withPlaceholders(list, marks any) []any {
	if marks == true {
		return []any{placeholder}
	}
	items := slices.Clone(fieldpath.Get[[]any](list))
	for i := range items {
		if isMarked(markAt(marks, i)) {
			items[i] = placeholder
		}
	}
	return items
}
