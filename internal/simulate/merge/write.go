package merge

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"reflect"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
)

// write returns the request that Helm would send, or nil if it would send none.
func (m Merger) write(ctx context.Context, in Input) (*cluster.Write, error) {
	appliesOnServer := m.Method.ServerSide && m.Where != Local
	switch {
	case appliesOnServer && m.migrated(in) != nil:
		// A dry-run cannot follow another, so both steps run here, and the server is asked about their result.
		applied, err := m.applyLocally(ctx, in)
		if err == nil {
			err = m.checkNulls(ctx, in)
		}
		if err != nil {
			return nil, err
		}
		patch, err := jsonpatch.CreateMergePatch(encode(in.Live), encode(applied))
		return &cluster.Write{Method: http.MethodPatch, PatchType: types.MergePatchType, Body: patch, Strict: true}, err
	case m.Method.ServerSide:
		return &cluster.Write{Method: http.MethodPatch, PatchType: types.ApplyPatchType, Body: encode(in.Desired), Strict: true, Force: m.Method.ForceConflicts}, nil
	case in.Live == nil:
		return &cluster.Write{Method: http.MethodPost, Body: encode(withVersion(in.Desired, ""))}, nil
	case m.Method.Replace:
		return &cluster.Write{Method: http.MethodPut, Body: encode(withVersion(in.Desired, versionOf(in.Live))), Strict: m.Method.StrictReplace}, nil
	}
	return m.Method.patch(in)
}

// checkNulls asks about the nulls in a custom resource. An apply hands them on to validation, which may
// refuse them, while a patch takes them for deletions.
func (m Merger) checkNulls(ctx context.Context, in Input) error {
	if !Custom(in.Desired) || reflect.DeepEqual(in.Desired, Canonical(in.Desired)) {
		return nil
	}
	write := cluster.Write{Method: http.MethodPatch, PatchType: types.ApplyPatchType, Body: encode(in.Desired), Strict: true, Force: true}
	_, _, err := m.dryRun(ctx, in, write)
	if refusal, refused := errors.AsType[*Refusal](err); refused && !mentions(refusal.Message, `"null"`) {
		return nil
	}
	return err
}

func (method Method) patch(in Input) (*cluster.Write, error) {
	// Helm takes an object that it adopts for its own original.
	original, desired := encode(Placed(in.Stored)), encode(in.Desired)
	if in.Stored == nil {
		original = desired
	}
	if in.LiveIsOriginal {
		original = encode(in.Live)
	}
	write := &cluster.Write{Method: http.MethodPatch, PatchType: types.MergePatchType}
	var err error
	if builtIn := typed(in.Desired); builtIn != nil {
		var rules strategicpatch.PatchMetaFromStruct
		rules, err = strategicpatch.NewPatchMetaFromStruct(builtIn)
		if err == nil {
			write.PatchType = types.StrategicMergePatchType
			write.Body, err = strategicpatch.CreateThreeWayMergePatch(original, desired, encode(in.Live), rules, true)
		}
	} else if method.ThreeWayJSON {
		write.Body, err = jsonmergepatch.CreateThreeWayJSONMergePatch(original, desired, encode(in.Live))
	} else {
		write.Body, err = jsonpatch.CreateMergePatch(original, desired)
	}
	if err != nil {
		return nil, Refuse(Rejected, "failed to create patch: "+err.Error())
	}
	if string(write.Body) == "{}" {
		return nil, nil
	}
	return write, nil
}

// encode cannot fail, as every object here was decoded from JSON.
func encode(object map[string]any) []byte {
	data, _ := json.Marshal(object)
	return data
}

func withVersion(object map[string]any, resourceVersion string) map[string]any {
	copied := unstructured.Unstructured{Object: runtime.DeepCopyJSON(object)}
	copied.SetResourceVersion(resourceVersion)
	return copied.Object
}
