package argocd

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gobwas/glob"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// IgnoreDifferences names fields that start no sync.
type IgnoreDifferences struct {
	Group                 string   `json:"group"`
	Kind                  string   `json:"kind"`
	Name                  string   `json:"name"`
	Namespace             string   `json:"namespace"`
	JSONPointers          []string `json:"jsonPointers"`
	JQPathExpressions     []string `json:"jqPathExpressions"`
	ManagedFieldsManagers []string `json:"managedFieldsManagers"`
}

// Unchecked names what a plan cannot follow of it.
func (i IgnoreDifferences) Unchecked(hasCluster bool) (all []side.Unchecked) {
	add := func(what, cure string) {
		all = append(all, side.Unchecked{
			Message: fmt.Sprintf("Argo CD ignores %s of %s, which this plan cannot tell, so differences there are shown.", what, cmp.Or(i.Kind, "objects")), Fix: cure,
		})
	}
	for _, expression := range i.JQPathExpressions {
		if jqPattern(expression) == nil {
			add(strings.Join(strings.Fields(expression), " "), "To hide them, name the fields with --ignore.")
		}
	}
	if len(i.ManagedFieldsManagers) > 0 && !hasCluster {
		add("what "+strings.Join(i.ManagedFieldsManagers, " or ")+" manages", "Plan against the cluster, which knows who manages a field.")
	}
	return all
}

func (i IgnoreDifferences) selects(o *manifest.Object) bool {
	return Matches(i.Group, o.Group()) && Matches(i.Kind, o.Kind) && cmp.Or(i.Name, o.Name) == o.Name && cmp.Or(i.Namespace, o.Namespace) == o.Namespace
}

// Matches is Argo CD's glob, in which * passes all but the separators. One that does not parse matches nothing.
func Matches(pattern, text string, separators ...rune) bool {
	compiled, err := glob.Compile(pattern, separators...)
	return err == nil && compiled.Match(text)
}

// picker selects a field, by its path and by its values in the live and the desired object.
type picker func(path fieldpath.Path, live, desired any) bool

func either(pickers ...picker) picker {
	return func(path fieldpath.Path, live, desired any) bool {
		return slices.ContainsFunc(pickers, func(picks picker) bool { return picks(path, live, desired) })
	}
}

// ignored picks the fields of an object that start no sync. live is nil where there is no cluster.
func (a Application) ignored(object *manifest.Object, live map[string]any) picker {
	var pickers []picker
	for _, ignore := range a.Ignore {
		if !ignore.selects(object) {
			continue
		}
		for _, pointer := range ignore.JSONPointers {
			pickers = append(pickers, pointedAt(pointer))
		}
		for _, expression := range ignore.JQPathExpressions {
			if pattern := jqPattern(expression); pattern != nil {
				pickers = append(pickers, func(path fieldpath.Path, _, _ any) bool { return pattern.Matches(path) })
			}
		}
		if len(ignore.ManagedFieldsManagers) > 0 {
			pickers = append(pickers, managedBy(ignore.ManagedFieldsManagers, merge.OwnersOf(live)))
		}
	}
	return either(pickers...)
}

func pointedAt(pointer string) picker {
	tokens, unescape := strings.Split(pointer, "/"), strings.NewReplacer("~1", "/", "~0", "~")
	return func(path fieldpath.Path, _, _ any) bool {
		return tokens[0] == "" && slices.EqualFunc(path, tokens[1:], func(step fieldpath.Step, token string) bool {
			if step.InList {
				return strconv.Itoa(step.Index) == token
			}
			return step.Key == unescape.Replace(token)
		})
	}
}

// managedBy picks the values that both objects have, and that one of the managers has written.
func managedBy(managers []string, owners merge.Owners) picker {
	return func(path fieldpath.Path, live, desired any) bool {
		switch live.(type) {
		case nil, map[string]any, []any:
			return false
		}
		return desired != nil && slices.ContainsFunc(owners.Of(path), func(owner string) bool { return slices.Contains(managers, owner) })
	}
}

// withFieldsOf returns the desired object with the picked fields as the live one has them, or lacks them.
func withFieldsOf(live, desired map[string]any, picks picker) map[string]any {
	return fieldpath.Get[map[string]any](graft(nil, live, desired, picks))
}

func graft(path fieldpath.Path, live, desired any, picks picker) any {
	if len(path) > 0 && picks(path, live, desired) {
		return live
	}
	if list, isList := desired.([]any); isList {
		return graftItems(path, fieldpath.Get[[]any](live), list, picks)
	}
	liveFields := fieldpath.Get[map[string]any](live)
	fields, isMap := desired.(map[string]any)
	if !isMap && (desired != nil || liveFields == nil) {
		return desired
	}
	grafted := map[string]any{}
	maps.Copy(grafted, fields)
	for _, key := range fieldpath.KeysOfBoth(liveFields, fields) {
		if value := graft(path.Key(key), liveFields[key], fields[key], picks); value != nil {
			grafted[key] = value
		} else if fields[key] != nil {
			delete(grafted, key)
		}
	}
	// A map that is there only for the sake of the picked fields comes and goes with them.
	if isOnlyForThem := desired == nil || len(fields) > 0 && live == nil; isOnlyForThem && len(grafted) == 0 {
		return nil
	}
	return grafted
}

func graftItems(path fieldpath.Path, live, desired []any, picks picker) []any {
	grafted := make([]any, 0, len(desired))
	for i, j := range fieldpath.Counterparts(desired, live) {
		switch {
		case j >= 0:
			grafted = append(grafted, graft(path.Item(j, live[j]), live[j], desired[i], picks))
		case !picks(path.Item(i, desired[i]), nil, desired[i]):
			grafted = append(grafted, desired[i])
		}
	}
	for j, i := range fieldpath.Counterparts(live, desired) {
		if i < 0 && picks(path.Item(j, live[j]), live[j], nil) {
			grafted = slices.Insert(grafted, min(j, len(grafted)), live[j])
		}
	}
	return grafted
}

func keyStep(key string) string {
	if key == "" || strings.ContainsAny(key, `.[]" `) {
		return "[" + strconv.Quote(key) + "]"
	}
	return "." + key
}

//nolint:gochecknoglobals // It never changes.
var jqStep = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(?:\|\s*)?(?:` +
		`\.?\[\]\??\s*\|\s*select\(\s*\.name\s*==\s*"(?P<name>[^"\\*\]]+)"\s*\)|` +
		`\.?\[(?P<index>\d*)\]|\.(?P<key>[A-Za-z_]\w*)|\."(?P<quoted>[^"\\*]+)"|\.?\["(?P<bracketed>[^"\\*]+)"\])\??\s*`)
})

// jqPattern reads an expression of keys, items and items selected by name. It is nil for any other.
func jqPattern(expression string) fieldpath.Pattern {
	var path strings.Builder
	for expression != "" {
		match := jqStep().FindStringSubmatch(expression)
		if match == nil {
			return nil
		}
		switch name, index, key := match[1], match[2], cmp.Or(match[3:]...); {
		case name != "":
			path.WriteString("[name=" + name + "]")
		case key != "":
			path.WriteString(keyStep(key))
		default:
			path.WriteString("[" + cmp.Or(index, "*") + "]")
		}
		expression = expression[len(match[0]):]
	}
	pattern, err := fieldpath.ParsePattern(strings.TrimPrefix(path.String(), "."))
	if err != nil {
		return nil
	}
	return pattern
}
