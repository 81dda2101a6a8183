package merge

import (
	"context"
	"reflect"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/types"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// Locally merges without a dry-run. The error is a *Refusal for what is sure to fail.
func (m Merger) Locally(ctx context.Context, in Input) (map[string]any, error) {
	switch {
	case in.Live == nil:
		return secrets.AsServed(in.Desired), nil
	case m.Method.ServerSide:
		applied, err := m.applyLocally(ctx, in)
		if err != nil {
			return nil, err
		}
		return withNullsOf(applied, asServed(in, applied, nil)), nil
	case m.Method.Replace:
		return replaced(in), nil
	}
	return m.Method.Patched(in)
}

// Patched returns the live object after Helm's client-side patch.
func (method Method) Patched(in Input) (map[string]any, error) {
	write, err := method.patch(in)
	if err != nil || write == nil {
		return in.Live, err
	}
	var data []byte
	if write.PatchType == types.StrategicMergePatchType {
		data, err = strategicpatch.StrategicMergePatch(encode(in.Live), write.Body, typed(in.Desired))
	} else {
		data, err = jsonpatch.MergePatch(encode(in.Live), write.Body)
	}
	var patched map[string]any
	if err == nil {
		err = kjson.Unmarshal(data, &patched)
	}
	if err != nil {
		return nil, Refuse(Rejected, "cannot patch: "+err.Error())
	}
	if in.LiveIsOriginal {
		return withOwnFinalizers(asServed(in, patched, nil), in), nil
	}
	return asServed(in, patched, nil), nil
}

// replaced is the live object after a PUT of the desired one.
func replaced(in Input) map[string]any { return withOwnFinalizers(asServed(in, in.Desired, nil), in) }

// withOwnFinalizers is for a write that leaves only those of the desired object.
func withOwnFinalizers(after map[string]any, in Input) map[string]any {
	if !Blank(fieldpath.Get[any](in.Desired, "metadata", "finalizers")) {
		return after
	}
	// A finalizer that nobody owns, such as a claim's, looks like a default. But admission adds it only
	// to a new object.
	return editMetadata(after, func(metadata map[string]any) { delete(metadata, "finalizers") })
}

// recreated is a hook once it has been deleted and created again. What the control plane added to the
// old one it will add to the new.
func recreated(in Input) map[string]any {
	controlPlane := []string{"kube-controller-manager", "kube-scheduler", "kubelet", "k3s"}
	touched := slices.ContainsFunc(OwnersOf(in.Live).Of(nil), func(manager string) bool {
		return manager != in.manager() && !slices.Contains(controlPlane, manager)
	})
	after := asServed(in, in.Desired, controlPlane)
	unchanged := reflect.DeepEqual(Placed(in.Stored), in.Desired)
	onlyLoses := !slices.ContainsFunc(fieldpath.Compare(in.Live, after), func(d fieldpath.Difference) bool { return d.After != nil })
	// What an untouched and unchanged hook has besides, such as a Pod's tolerations, admission put there.
	if !touched && unchanged && onlyLoses {
		return in.Live
	}
	return after
}

// asServed does to a merged object what the server would, as far as the live object shows it. Only an object that is
// created anew has trusted managers.
func asServed(in Input, merged map[string]any, trusted []string) map[string]any {
	live, after := Canonical(in.Live), Canonical(secrets.AsServed(merged))
	account := accountOf(after)
	after = defaults{owners: OwnersOf(in.Live), manager: in.manager(), trusted: trusted}.restore(nil, live, after, Placed(in.Stored), in.Desired)
	settleAccount(after, account)
	settleService(after, in.Desired, live)
	if isUpdate := trusted == nil; isUpdate {
		keepAllocated(after, live)
	}
	// Going by way of a patch keeps the fields that are newer than the Kubernetes types linked here.
	var result map[string]any
	patch, err := jsonpatch.CreateMergePatch(encode(live), encode(after))
	if err == nil {
		patch, err = jsonpatch.MergePatch(encode(in.Live), patch)
	}
	if err != nil || kjson.Unmarshal(patch, &result) != nil {
		return after
	}
	return withAggregatedRules(withVersion(result, versionOf(in.Live)), in.Live)
}
