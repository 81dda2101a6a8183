package argocd

import (
	"cmp"
	"errors"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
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
	const meta, list = "metadata", "finalizers"
	if added := fieldpath.Get[[]any](changes, meta, list); added != nil {
		fieldpath.Get[map[string]any](changes, meta)[list] = slices.Concat(added, fieldpath.Get[[]any](fields, meta, list))
	}
	delete(fieldpath.Get[map[string]any](changes, "spec"), "project")
	merged, err := jsonpatch.MergePatch(encoded(fields), encoded(changes))
	var result map[string]any
	err = cmp.Or(err, utiljson.Unmarshal(merged, &result))
	return result, err
}
