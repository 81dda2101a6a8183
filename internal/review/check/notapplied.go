package check

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

func notApplied(in *Input, o *simulate.Outcome) *plan.Finding {
	if o.Write == nil || !o.Managed() || !in.Runs() || o.Failure != nil {
		return nil
	}
	for _, check := range []func(*Input, *simulate.Outcome) (message, cure string){leftByFailure, droppedStringData, equalMergeKeys, unknownFields, unpatchedResource} {
		if message, cure := check(in, o); message != "" {
			return &plan.Finding{Code: plan.NotApplied, Severity: plan.Warning, Message: message, Fix: cure}
		}
	}
	return nil
}

// The server moves stringData to data, so taking a key out of stringData removes nothing.
func droppedStringData(in *Input, o *simulate.Outcome) (message, cure string) {
	if o.Stored == nil || o.Stored.Kind != "Secret" || isReplaced(o) {
		return "", ""
	}
	if o.Write.Method.Replace || o.Normalized() {
		return "", ""
	}
	wanted := secrets.Values(o.Desired.Fields())
	var keys []string
	removal := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(fieldpath.Get[map[string]any](o.Stored.Fields(), "stringData"))) {
		_, kept := wanted[key]
		staysLive := o.Merged == nil || fieldpath.Get[any](o.Merged.After, "data", key) != nil
		if !kept && staysLive {
			keys, removal[key] = append(keys, key), nil
		}
	}
	if len(keys) == 0 {
		return "", ""
	}
	patch, _ := json.Marshal(map[string]any{"data": removal})
	return "The chart drops " + some(keys) + " from stringData, but the live Secret keeps that in data.", in.kubectlOn(o, "patch", "-p", string(patch))
}

// A strategic merge tells the items of some lists apart by one key, and so mixes up two that share it.
func equalMergeKeys(in *Input, o *simulate.Outcome) (message, cure string) {
	// These lists are those of pod templates and Services.
	hasSuchLists := slices.Contains([]string{"", "apps", "batch"}, o.Desired.Group()) && o.Desired.Kind != "ConfigMap"
	method := o.Write.Method
	if o.Stored == nil || !method.PatchesClientSide() || !hasSuchLists {
		return "", ""
	}
	_, after := o.Sides()
	if after == nil {
		return "", ""
	}
	desired := o.Desired.Fields()
	lists := slices.Concat(listsWithEqualKeys(o.Stored.Fields()), listsWithEqualKeys(desired))
	if len(lists) > 0 && o.Merged == nil {
		// Without the live object, the stored one shows what the patch does.
		var err error
		if after, err = method.Patched(merge.Input{Stored: o.Stored, Live: o.Stored.Fields(), Desired: desired}); err != nil {
			return "", ""
		}
	}
	for _, path := range lists {
		left := fieldpath.Get[[]any](path.Get(after))
		for _, item := range fieldpath.Get[[]any](path.Get(desired)) {
			if !slices.ContainsFunc(left, func(other any) bool { return len(unmet(item, other)) == 0 }) {
				return "Items of " + path.String() + " share their merge key, so a patch leaves other items there than the chart has.", in.replaceOnce()
			}
		}
	}
	return "", ""
}

func listsWithEqualKeys(fields map[string]any) []fieldpath.Path {
	keys := map[string][]string{"env": {"name"}, "ports": {"containerPort", "port"}, "volumeMounts": {"mountPath"}, "hostAliases": {"ip"}}
	var lists []fieldpath.Path
	fieldpath.Rewrite(fields, nil, func(path fieldpath.Path, value, _ any) (any, fieldpath.Edit) {
		for _, key := range keys[path[len(path)-1].Key] {
			seen := map[string]bool{}
			for _, item := range fieldpath.Get[[]any](value) {
				if id := fieldpath.Get[any](item, key); id != nil && seen[fmt.Sprint(id)] {
					lists = append(lists, path)
				} else {
					seen[fmt.Sprint(id)] = true
				}
			}
		}
		return nil, fieldpath.Descend
	})
	slices.SortFunc(lists, func(a, b fieldpath.Path) int { return strings.Compare(a.String(), b.String()) })
	return lists
}

func unknownFields(in *Input, o *simulate.Outcome) (message, cure string) {
	unknown, found := simulate.FactOf[simulate.UnknownFields](o)
	if !found || o.Definition != nil {
		return "", ""
	}
	if o.Normalized() {
		return in.Writer + " drops what it does not know: " + some(unknown.Fields) + ".", advice("Correct the field's name or its indentation.")
	}
	return "The API server drops what it does not know: " + some(unknown.Fields) + ".", advice("Correct the field's name or its indentation in the chart.")
}

// Client-side, Helm patches a custom resource by the difference of two manifests, and so leaves what
// someone else changed.
func unpatchedResource(in *Input, o *simulate.Outcome) (message, cure string) {
	ignoresLive := o.Write.Method.PatchesClientSide() && !o.Write.Method.ThreeWayJSON
	if o.Merged == nil || !o.Live.Exists() || !ignoresLive || !merge.Custom(o.Desired.Fields()) {
		return "", ""
	}
	_, dropsUnknown := simulate.FactOf[simulate.UnknownFields](o)
	var fields []string
	wanted := merge.Tidy(o.Sent(o.Desired))
	for _, path := range slices.Concat(unmet(wanted, o.Merged.After), extraItems(wanted, o.Merged.After)) {
		live := path.Get(o.Merged.Live)
		droppedAsUnknown := live == nil && dropsUnknown
		if reflect.DeepEqual(path.Get(o.Merged.After), live) && !droppedAsUnknown {
			fields = append(fields, path.String())
		}
	}
	if len(fields) == 0 {
		return "", ""
	}
	return "The live object differs from the chart in " + some(fields) + ", and Helm's patch of a custom resource leaves that.", in.replaceOnce()
}

func (in *Input) replaceOnce() string {
	return advice("Have " + in.Writer + " replace the object and not patch it: " + in.Verb + " once with " + in.Settings.Replace)
}

// unmet lists the fields that wanted sets and got lacks or has otherwise.
func unmet(wanted, got any) []fieldpath.Path {
	var paths []fieldpath.Path
	for _, difference := range fieldpath.Compare(got, wanted) {
		sameAsUnset := difference.Before == nil && merge.Blank(difference.After)
		if difference.After != nil && !sameAsUnset {
			paths = append(paths, difference.Path)
		}
	}
	return paths
}

// extraItems lists the items that got has in a list of wanted, besides those of that list.
func extraItems(wanted, got any) []fieldpath.Path {
	var paths []fieldpath.Path
	for _, difference := range fieldpath.Compare(got, wanted) {
		if path := difference.Path; difference.After == nil && difference.Before != nil && path[len(path)-1].InList {
			paths = append(paths, path)
		}
	}
	return paths
}
