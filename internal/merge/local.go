package merge

import (
	"context"
	"encoding/base64"
	"maps"
	"reflect"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/helm-diff2/helm-diff2/internal/cluster"
	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/secrets"
)

// Locally merges without a dry-run. The error is a *Refusal for what is sure to fail.
func (m Merger) Locally(ctx context.Context, in Input) (map[string]any, error) {
	switch {
	case in.Live == nil:
		return foldStringData(in.Desired), nil
	case m.Method.ServerSide:
		applied, err := m.applyLocally(ctx, in)
		if err != nil {
			return nil, err
		}
		return asServed(in, applied, nil), nil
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
		return nil, &Refusal{Reason: Rejected, Message: "cannot patch: " + err.Error()}
	}
	return asServed(in, patched, nil), nil
}

func replaced(in Input) map[string]any { return asServed(in, in.Desired, nil) }

// recreated is a hook once it has been deleted and created again. What the control plane added to the
// old one it will add to the new.
func recreated(in Input) map[string]any {
	controlPlane := []string{"kube-controller-manager", "kube-scheduler", "kubelet", "k3s"}
	touched := slices.ContainsFunc(OwnersOf(in.Live).Of(nil), func(manager string) bool {
		return manager != cluster.FieldManager && !slices.Contains(controlPlane, manager)
	})
	after := asServed(in, in.Desired, controlPlane)
	// What an untouched and unchanged hook has besides, such as a Pod's tolerations, admission put there.
	if !touched && reflect.DeepEqual(in.Stored, in.Desired) &&
		!slices.ContainsFunc(fieldpath.Compare(in.Live, after), func(d fieldpath.Difference) bool { return d.After != nil }) {
		return in.Live
	}
	return after
}

// asServed does to a merged object what the server would, as far as the live object shows it.
func asServed(in Input, merged map[string]any, trusted []string) map[string]any {
	live, after := Canonical(in.Live), Canonical(foldStringData(merged))
	after = defaults{owners: OwnersOf(in.Live), trusted: trusted}.restore(nil, live, after, in.Stored, in.Desired)
	// Going by way of a patch keeps the fields that are newer than the Kubernetes types linked here.
	var result map[string]any
	patch, err := jsonpatch.CreateMergePatch(encode(live), encode(after))
	if err == nil {
		patch, err = jsonpatch.MergePatch(encode(in.Live), patch)
	}
	if err != nil || kjson.Unmarshal(patch, &result) != nil {
		return after
	}
	return withVersion(result, versionOf(in.Live))
}

// typed returns the object as its Go type if it is of a built-in kind and fits it. That is Helm's test
// for whether a strategic merge patch can be used.
func typed(fields map[string]any) runtime.Object {
	kind := (&unstructured.Unstructured{Object: fields}).GroupVersionKind()
	object, err := scheme.Scheme.New(kind)
	if kind == apiextensions.SchemeGroupVersion.WithKind("CustomResourceDefinition") {
		object, err = &apiextensions.CustomResourceDefinition{}, nil
	}
	if err != nil || runtime.DefaultUnstructuredConverter.FromUnstructured(fields, object) != nil {
		return nil
	}
	return object
}

// Custom reports whether Helm's client-side patch treats the object as a custom resource.
func Custom(fields map[string]any) bool { return typed(fields) == nil }

// Canonical returns a copy that is spelt as the server spells it: 500m for 0.5, and no nulls or empty fields.
func Canonical(fields map[string]any) map[string]any {
	if object := typed(fields); object != nil {
		if converted, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object); err == nil {
			// Built-in kinds are stored as protobuf, which has no empty list. In a CRD, one may be a schema's default.
			prune(converted, converted["kind"] != "CustomResourceDefinition")
			return converted
		}
	}
	copied := runtime.DeepCopyJSON(fields)
	prune(copied, false)
	return copied
}

// prune deletes nulls, and empty lists if asked to.
func prune(fields map[string]any, emptyLists bool) {
	maps.DeleteFunc(fields, func(_ string, value any) bool {
		items, isList := value.([]any)
		if !isList {
			items = []any{value}
		}
		for _, item := range items {
			prune(fieldpath.Get[map[string]any](item), emptyLists)
		}
		return value == nil || emptyLists && len(items) == 0
	})
}

func foldStringData(fields map[string]any) map[string]any {
	if fields["kind"] != "Secret" || fields["apiVersion"] != "v1" || fields["stringData"] == nil {
		return fields
	}
	data := map[string]any{}
	for key, value := range secrets.Values(fields) {
		data[key] = base64.StdEncoding.EncodeToString([]byte(value))
	}
	folded := maps.Clone(fields)
	delete(folded, "stringData")
	folded["data"] = data
	return folded
}
