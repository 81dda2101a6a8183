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

func notApplied(in *Input, step *simulate.Step) *plan.Finding {
	if step.Desired == nil || !step.Managed() || !in.Operation.Runs() || step.Failure != nil {
		return nil
	}
	for _, check := range []func(*Input, *simulate.Step) (message, cure string){droppedStringData, equalMergeKeys, unknownFields, unpatchedResource} {
		if message, cure := check(in, step); message != "" {
			return &plan.Finding{Code: plan.NotApplied, Severity: plan.Warning, Message: message, Fix: cure}
		}
	}
	return nil
}

// The server moves stringData to data, so taking a key out of stringData removes nothing.
func droppedStringData(in *Input, step *simulate.Step) (message, cure string) {
	if step.Stored == nil || step.Stored.Kind != "Secret" || step.Replaces {
		return "", ""
	}
	if in.Operation.MethodFor(step.Desired).Replace || in.Operation.Normalizes(step.Desired) {
		return "", ""
	}
	wanted := secrets.Values(step.Desired.Fields())
	var keys []string
	removal := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(fieldpath.Get[map[string]any](step.Stored.Fields(), "stringData"))) {
		_, kept := wanted[key]
		staysLive := step.Outcome == nil || fieldpath.Get[any](step.Outcome.After, "data", key) != nil
		if !kept && staysLive {
			keys, removal[key] = append(keys, key), nil
		}
	}
	if len(keys) == 0 {
		return "", ""
	}
	patch, _ := json.Marshal(map[string]any{"data": removal})
	return "The chart drops " + some(keys) + " from stringData, but the live Secret keeps that in data.", in.kubectlOn(step, "patch", "-p", string(patch))
}

// A strategic merge tells the items of some lists apart by one key, and so mixes up two that share it.
func equalMergeKeys(in *Input, step *simulate.Step) (message, cure string) {
	// These lists are those of pod templates and Services.
	hasSuchLists := slices.Contains([]string{"", "apps", "batch"}, step.Desired.Group()) && step.Desired.Kind != "ConfigMap"
	method := in.Operation.MethodFor(step.Desired)
	if step.Stored == nil || !method.PatchesClientSide() || !hasSuchLists {
		return "", ""
	}
	_, after := step.Sides()
	if after == nil {
		return "", ""
	}
	desired := step.Desired.Fields()
	lists := slices.Concat(listsWithEqualKeys(step.Stored.Fields()), listsWithEqualKeys(desired))
	if len(lists) > 0 && step.Outcome == nil {
		// Without the live object, the stored one shows what the patch does.
		var err error
		if after, err = method.Patched(merge.Input{Stored: step.Stored, Live: step.Stored.Fields(), Desired: desired}); err != nil {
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

func unknownFields(in *Input, step *simulate.Step) (message, cure string) {
	if len(step.UnknownFields) == 0 || step.Definition != nil {
		return "", ""
	}
	if in.Operation.Normalizes(step.Desired) {
		return in.deployer() + " drops what it does not know: " + some(step.UnknownFields) + ".", advice("Correct the field's name or its indentation.")
	}
	return "The API server drops what it does not know: " + some(step.UnknownFields) + ".", advice("Correct the field's name or its indentation in the chart.")
}

// Client-side, Helm patches a custom resource by the difference of two manifests, and so leaves what
// someone else changed.
func unpatchedResource(in *Input, step *simulate.Step) (message, cure string) {
	if step.Outcome == nil || !step.Live.Exists() || in.Operation.Syncs() || !in.Operation.Method.PatchesClientSide() || !merge.Custom(step.Desired.Fields()) {
		return "", ""
	}
	var fields []string
	for _, path := range unmet(merge.Tidy(in.Operation.Release.Marked(step.Desired)), step.Outcome.After) {
		live := path.Get(step.Outcome.Live)
		droppedAsUnknown := live == nil && len(step.UnknownFields) > 0
		if reflect.DeepEqual(path.Get(step.Outcome.After), live) && !droppedAsUnknown {
			fields = append(fields, path.String())
		}
	}
	if len(fields) == 0 {
		return "", ""
	}
	return "The live object differs from the chart in " + some(fields) + ", and Helm's patch of a custom resource leaves that.", in.replaceOnce()
}

func (in *Input) replaceOnce() string {
	switch {
	case in.Operation.Syncs():
		return advice("Sync once with the option Replace=true.")
	case in.Operation.Deployer != nil:
		return advice("Have Helm replace the object and not patch it: set spec.upgrade.force for one upgrade.")
	}
	return advice("Have Helm replace the object and not patch it: upgrade once with --force")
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
