package flux

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/helm-diff2/helm-diff2/internal/support/blame"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

const (
	// unknownID starts the placeholder for the id that the operator gives to an input.
	unknownID = "unknown-id-"
	// maxPermutations is the operator's limit.
	maxPermutations = 10_000
)

type providerReference struct {
	Name     string
	Selector *metav1.LabelSelector
}

// provided are the inputs that come from one object.
type provided struct {
	by     key
	inputs []map[string]any
}

// inputsOf returns those for which the templates of a ResourceSet are rendered. With no inputs at all, they are once.
func (v operator) inputsOf(ctx context.Context, set *object, spec resourceSetSpec) ([]map[string]any, error) {
	if len(spec.Inputs)+len(spec.InputsFrom) == 0 {
		return []map[string]any{{}}, nil
	}
	var all []provided
	if len(spec.Inputs) > 0 {
		own := provided{by: set.key, inputs: make([]map[string]any, len(spec.Inputs))}
		for i, input := range spec.Inputs {
			if utiljson.Unmarshal(input, &own.inputs[i]) != nil {
				return nil, fmt.Errorf("inputs[%d] is no map; correct it", i)
			}
		}
		all = append(all, own)
	}
	for _, ref := range spec.InputsFrom {
		providers, err := v.providers(ctx, set.key, ref)
		if err != nil {
			return nil, err
		}
		for _, provider := range providers {
			inputs, err := v.exportedBy(ctx, provider)
			if err != nil {
				return nil, err
			}
			all = append(all, provided{by: provider.key, inputs: inputs})
		}
	}
	if spec.InputStrategy.Name == "Permute" {
		return permuted(all, spec.InputStrategy.IncludeEmptyProviders)
	}
	var flat []map[string]any
	for _, p := range all {
		flat = append(flat, p.withBuiltIns()...)
	}
	return flat, nil
}

func (v operator) providers(ctx context.Context, set key, ref providerReference) (found []*object, _ error) {
	k := reference{Kind: kindInputProvider, Name: ref.Name}.from(set)
	if ref.Selector == nil {
		o, err := v.find(ctx, k)
		if o == nil {
			return nil, cmp.Or(err, v.missing(k))
		}
		return []*object{o}, nil
	}
	selector, err := metav1.LabelSelectorAsSelector(ref.Selector)
	if err != nil {
		return nil, fmt.Errorf("a selector of inputsFrom is wrong: %w", err)
	}
	k.name = ""
	isDeclared := map[string]bool{}
	for _, o := range v.declarations(k) {
		if isDeclared[o.name] = true; selector.Matches(labels.Set(o.labels())) {
			found = append(found, o)
		}
	}
	if !v.hasCluster(k) {
		return found, nil
	}
	live, err := v.Live.List(ctx, apiVersionOf(k.kind), k.kind, k.namespace, selector.String())
	for _, fields := range live {
		// One that a Kustomization has applied, and that is not declared, is on its way out.
		if o := newObject("", fields, taint{}); !isDeclared[o.name] && o.owner().name == "" {
			o.kind, found = k.kind, append(found, o)
		}
	}
	return found, err
}

// exportedBy returns the inputs of a provider. All but a static one ask a service, so only the cluster has theirs.
func (v operator) exportedBy(ctx context.Context, provider *object) (inputs []map[string]any, _ error) {
	v.add(provider.taint)
	live, err := v.inCluster(ctx, provider.key)
	if live != nil {
		for _, input := range fieldpath.Get[[]any](live.fields, "status", "exportedInputs") {
			inputs = append(inputs, fieldpath.Get[map[string]any](input))
		}
	}
	kind := fieldpath.Get[string](provider.fields, "spec", "type")
	switch {
	case kind == "Static":
		input := map[string]any{}
		if maps.Copy(input, fieldpath.Get[map[string]any](provider.fields, "spec", "defaultValues")); len(inputs) > 0 {
			input["id"] = inputs[0]["id"]
		}
		return []map[string]any{input}, nil
	case live == nil:
		return nil, cmp.Or(err, blame.OnAccess(fmt.Errorf("the inputs of %s come from %s, and only a cluster that has it can tell them", provider.key, kind)))
	}
	v.uncheck("", "The inputs of %s are those that it has now.", provider.key)
	return inputs, nil
}

func (p provided) withBuiltIns() (inputs []map[string]any) {
	for i, input := range p.inputs {
		whole := map[string]any{"id": fmt.Sprint(unknownID, p.by.name, "-", i)}
		maps.Copy(whole, input)
		whole["provider"] = map[string]any{"apiVersion": apiVersionOf(p.by.kind), "kind": p.by.kind, "name": p.by.name, "namespace": p.by.namespace}
		inputs = append(inputs, whole)
	}
	return inputs
}

// permuted returns each way to take one input from every provider. An input stands under the name of its provider.
func permuted(all []provided, countsEmpty bool) (permutations []map[string]any, _ error) {
	isFirst := true
	for _, p := range all {
		if len(p.inputs) == 0 && !countsEmpty {
			continue
		}
		if isFirst {
			permutations, isFirst = []map[string]any{{}}, false
		}
		if len(permutations)*len(p.inputs) > maxPermutations {
			return nil, fmt.Errorf("its inputs have more than the operator's limit of %d permutations", maxPermutations)
		}
		var longer []map[string]any
		for _, permutation := range permutations {
			for _, input := range p.withBuiltIns() {
				one := maps.Clone(permutation)
				one[joinedWords(p.by.name, "_")], one["id"] = input, fmt.Sprint(unknownID, len(longer))
				longer = append(longer, one)
			}
		}
		permutations = longer
	}
	return permutations, nil
}
