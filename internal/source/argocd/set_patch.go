package argocd

import (
	"errors"
	"fmt"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// patched applies templatePatch. It is a strategic merge, in which only finalizers merge as a list, and it cannot change the project.
func (e *expansion) patched(fields map[string]any, p parameters) (map[string]any, error) {
	text, err := e.text(e.node.set.Spec.TemplatePatch, p)
	if err != nil {
		return nil, err
	}
	patch, err := yaml.YAMLToJSON([]byte(text))
	if err != nil || string(patch) == "null" {
		return fields, err
	}
	var changes map[string]any
	if err := utiljson.Unmarshal(patch, &changes); err != nil {
		return nil, errors.New("it is no map")
	}
	delete(fieldpath.Get[map[string]any](changes, "spec"), "project")
	return strategicpatch.StrategicMergeMapPatchUsingLookupPatchMeta(fields, changes, patchRules{})
}

// patchRules stands for the Go type of an Application, from which a strategic merge learns how each field merges.
type patchRules struct{ inValues bool }

func (patchRules) Name() string { return "Application" }

func (r patchRules) LookupPatchMetadataForStruct(key string) (_ strategicpatch.LookupPatchMeta, meta strategicpatch.PatchMeta, _ error) {
	if r.inValues {
		return nil, meta, fmt.Errorf("both the template and the patch have %s in valuesObject, which Argo CD cannot merge; set it in only one", key)
	}
	return patchRules{inValues: key == "valuesObject"}, meta, nil
}

func (r patchRules) LookupPatchMetadataForSlice(key string) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error) {
	below, meta, err := r.LookupPatchMetadataForStruct(key)
	if key == "finalizers" {
		meta.SetPatchStrategies([]string{"merge"})
	}
	return below, meta, err
}
