package gitops

import (
	"bytes"
	"encoding/json"
	"slices"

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
		for _, i := range items {
			// These name the namespace of a Service too.
			namesService := i.GetKind() == "APIService" || i.GetKind() == "CustomResourceDefinition"
			if (namesService && k.Namespace != "") || apply(transformer, i) != nil {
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
	transformer := &builtins.PatchTransformerPlugin{}
	if err := transformer.Config(resmap.NewPluginHelpers(nil, nil, resmap.NewFactory(resource.NewFactory(nil)), nil), configuration); err != nil {
		return nil, err
	}
	groups, err := candidates(items, patch)
	if err != nil {
		return nil, err
	}
	for _, group := range groups {
		if err := apply(transformer, group...); err != nil {
			return nil, err
		}
		for _, i := range group {
			i.patched = true
		}
	}
	return slices.DeleteFunc(items, func(i *item) bool { return i.IsNilOrEmpty() }), nil
}

// candidates returns the objects that a patch may mean, in the groups in which its transformer must see them.
func candidates(items []*item, patch types.Patch) (groups [][]*item, _ error) {
	if patch.Target == nil {
		named, err := resource.NewFactory(nil).SliceFromBytes([]byte(patch.Patch))
		isOther := func(i *item) bool {
			return !slices.ContainsFunc(named, func(r *resource.Resource) bool { return r.GetName() == i.firstName || i.GetKind() == "Namespace" })
		}
		return [][]*item{slices.DeleteFunc(slices.Clone(items), isOther)}, err
	}
	selector, err := types.NewSelectorRegex(patch.Target)
	if err != nil {
		return nil, err
	}
	// The transformer finds what is wrong with a patch even if it has no object.
	groups = [][]*item{nil}
	for _, i := range items {
		if (selector.MatchName(i.firstName) || selector.MatchName(i.GetName())) && selector.MatchGvk(i.GetGvk()) {
			groups = append(groups, []*item{i})
		}
	}
	return groups, nil
}

// apply fails for an object that gets another name, as others may refer to it. A Namespace aside.
func apply(transformer resmap.Transformer, items ...*item) error {
	resources, kinds := resmap.New(), make([]string, len(items))
	for n, i := range items {
		i.transformed, kinds[n] = true, i.GetKind()
		if err := resources.Append(i.Resource); err != nil {
			return err
		}
	}
	if err := transformer.Transform(resources); err != nil {
		return err
	}
	for n, i := range items {
		isRenamed := i.GetName() != i.firstName && kinds[n] != "Namespace"
		if !i.IsNilOrEmpty() && (isRenamed || i.GetKind() != kinds[n]) {
			return errNotLinear
		}
	}
	return nil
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
