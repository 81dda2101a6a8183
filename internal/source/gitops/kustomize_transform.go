package gitops

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/api/builtins" //nolint:staticcheck // It is the only way to kustomize's transformers.
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
)

// transform applies a kustomization's patches, namespace and labels, in kustomize's order, to one object at a time.
func (f *kustomizeFiles) transform(items []*item, dir string, k *types.Kustomization) (_ []*item, err error) {
	kustomizeTurn.Lock()
	defer kustomizeTurn.Unlock()
	if !areDistinct(items) {
		return nil, errNotLinear
	}
	for _, patch := range k.Patches {
		if items, err = f.patch(items, dir, patch); err != nil {
			return nil, err
		}
	}
	var transformers []resmap.Transformer
	if k.Namespace != "" {
		transformers = append(transformers, &builtins.NamespaceTransformerPlugin{
			ObjectMeta: types.ObjectMeta{Namespace: k.Namespace},
			FieldSpecs: []types.FieldSpec{{Gvk: resid.Gvk{Kind: "Namespace"}, Path: "metadata/name", CreateIfNotPresent: true}},
		})
	}
	for _, label := range k.Labels {
		transformers = append(transformers, &builtins.LabelTransformerPlugin{Labels: label.Pairs, FieldSpecs: []types.FieldSpec{{Path: "metadata/labels", CreateIfNotPresent: true}}})
	}
	for _, transformer := range transformers {
		configuration, _ := json.Marshal(transformer) // It has only text.
		for n, i := range items {
			// These name the namespace of a Service too.
			namesService := i.GetKind() == "APIService" || i.GetKind() == "CustomResourceDefinition"
			if (namesService && k.Namespace != "") || f.apply(transformer, string(configuration), items, []int{n}) != nil {
				return nil, errNotLinear
			}
		}
	}
	if len(k.Patches)+len(transformers) > 0 && !areDistinct(items) {
		return nil, errNotLinear
	}
	return items, nil
}

func (f *kustomizeFiles) patch(items []*item, dir string, patch types.Patch) ([]*item, error) {
	if patch.Options != nil || (patch.Path == "") == (patch.Patch == "") {
		return nil, errNotLinear
	}
	if patch.Path != "" {
		text, err := f.load(dir, patch.Path)
		if err != nil {
			return nil, err
		}
		// Kustomize trims the white space of an inline patch, and not that of a file.
		patch.Path, patch.Patch = "", "#\n"+string(text)
		if bytes.HasSuffix(text, []byte("\n")) {
			patch.Patch += "#"
		}
	}
	configuration, _ := json.Marshal(patch) // It was decoded from JSON.
	shared := f.Shared
	if patch.Target == nil {
		// Kustomize merges such a patch without a copy, so it serves once.
		shared = nil
	}
	transformer, err := Once(shared, "patch", string(configuration), func() (*builtins.PatchTransformerPlugin, error) {
		transformer := &builtins.PatchTransformerPlugin{}
		return transformer, transformer.Config(resmap.NewPluginHelpers(nil, nil, resmap.NewFactory(resource.NewFactory(nil)), nil), configuration)
	})
	if err != nil {
		return nil, err
	}
	groups, err := candidates(items, patch)
	for i := 0; err == nil && i < len(groups); i++ {
		err = f.apply(transformer, string(configuration), items, groups[i])
	}
	return slices.DeleteFunc(items, func(i *item) bool { return i.IsNilOrEmpty() }), err
}

// candidates returns the positions of the objects that a patch may mean, in the groups in which its transformer must see them.
func candidates(items []*item, patch types.Patch) (groups [][]int, _ error) {
	// The transformer finds what is wrong with a patch even if it has no object.
	groups = [][]int{nil}
	if patch.Target == nil {
		named, err := resource.NewFactory(nil).SliceFromBytes([]byte(patch.Patch))
		for n, i := range items {
			if i.GetKind() == "Namespace" || slices.ContainsFunc(named, func(r *resource.Resource) bool { return r.GetName() == i.firstName }) {
				groups[0] = append(groups[0], n)
			}
		}
		return groups, err
	}
	selector, err := types.NewSelectorRegex(patch.Target)
	if err != nil {
		return nil, err
	}
	for n, i := range items {
		if (selector.MatchName(i.firstName) || selector.MatchName(i.GetName())) && selector.MatchGvk(i.GetGvk()) {
			groups = append(groups, []int{n})
		}
	}
	return groups, nil
}

// apply replaces the items at some positions with what a transformer makes of them.
func (f *kustomizeFiles) apply(transformer resmap.Transformer, configuration string, items []*item, positions []int) error {
	step, group := configuration, make([]*item, len(positions))
	for n, at := range positions {
		step, group[n] = historyOf(step, items[at].history), items[at]
	}
	results, err := Once(f.Shared, "transform", step, func() ([]*item, error) { return transformed(transformer, step, group) })
	for n, result := range results {
		items[positions[n]] = result
	}
	return err
}

// transformed fails for an object that gets another name, as others may refer to it. A Namespace aside.
func transformed(transformer resmap.Transformer, step string, group []*item) ([]*item, error) {
	_, isPatch := transformer.(*builtins.PatchTransformerPlugin)
	resources, results := resmap.New(), make([]*item, len(group))
	for n, i := range group {
		results[n] = &item{Resource: i.DeepCopy(), history: historyOf(step, strconv.Itoa(n)), firstName: i.firstName, transformed: true, patched: i.patched || isPatch}
		if err := resources.Append(results[n].Resource); err != nil {
			return nil, err
		}
	}
	if err := transformer.Transform(resources); err != nil {
		return nil, err
	}
	for n, i := range results {
		isRenamed := i.GetName() != i.firstName && group[n].GetKind() != "Namespace"
		if !i.IsNilOrEmpty() && (isRenamed || i.GetKind() != group[n].GetKind()) {
			return nil, errNotLinear
		}
	}
	return results, nil
}

func areDistinct(items []*item) bool {
	seen := make(map[resid.ResId]bool, len(items))
	for _, i := range items {
		id := i.CurId()
		if id.Namespace = id.EffectiveNamespace(); seen[id] {
			return false
		}
		seen[id] = true
	}
	return true
}
