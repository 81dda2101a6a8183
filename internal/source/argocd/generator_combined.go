package argocd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"dario.cat/mergo"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// combination is a matrix or a merge generator.
type combination struct {
	Generators []map[string]any `json:"generators"`
	MergeKeys  []string         `json:"mergeKeys"`
}

func (e *expansion) matrix(ctx context.Context, g combination, depth int) (all []parameters, _ error) {
	if len(g.Generators) != 2 {
		return nil, fmt.Errorf("a matrix generator takes two generators, and has %d", len(g.Generators))
	}
	firsts, err := e.generate(ctx, g.Generators[0], depth)
	if err != nil {
		return nil, err
	}
	for _, first := range firsts {
		generator, err := e.interpolated(g.Generators[1], first, false)
		if err != nil {
			return nil, err
		}
		seconds, err := e.generate(ctx, generator, depth)
		for i := 0; err == nil && i < len(seconds); i++ {
			seconds[i], err = e.paired(first, seconds[i])
		}
		if err != nil {
			return nil, err
		}
		all = append(all, seconds...)
	}
	return all, nil
}

func (e *expansion) paired(first, second parameters) (parameters, error) {
	if e.isGo() {
		err := mergo.Merge(&second, helm.CopyValues(first), mergo.WithOverride)
		return second, err
	}
	both := parameters{}
	for _, one := range []parameters{first, second} {
		for _, key := range slices.Sorted(maps.Keys(one)) {
			value := fmt.Sprint(one[key])
			if earlier, found := both[key]; found && earlier != value {
				return nil, fmt.Errorf("the generators of a matrix give %s different values; for two git generators, set pathParamPrefix", key)
			}
			both[key] = value
		}
	}
	return both, nil
}

// interpolated fills the parameters of a matrix's first generator into its second. As in Argo CD, they reach only the
// selectors of the generators that are nested in that one.
func (e *expansion) interpolated(generator map[string]any, p parameters, isNested bool) (map[string]any, error) {
	result := map[string]any{}
	for kind, value := range generator {
		settings, isMap := value.(map[string]any)
		if isKept := kind == "selector" && !isNested; !isMap || isKept || len(p) == 0 {
			result[kind] = value
			continue
		}
		settings = maps.Clone(settings)
		values := maps.Clone(fieldpath.Get[map[string]any](settings, "values"))
		nested := slices.Clone(fieldpath.Get[[]any](settings, "generators"))
		delete(settings, "values")
		delete(settings, "generators")
		rendered, err := e.rendered(settings, p)
		for i := 0; err == nil && i < len(nested); i++ {
			nested[i], err = e.interpolated(fieldpath.Get[map[string]any](nested[i]), p, true)
		}
		if err != nil {
			return nil, err
		}
		// Those of its values that use its own parameters wait for them.
		for key, written := range values {
			if text, err := e.strict.value(written, p); err == nil {
				values[key] = text
			}
		}
		rendered["values"], rendered["generators"], result[kind] = values, nested, rendered
	}
	return result, nil
}

func (e *expansion) merge(ctx context.Context, g combination, depth int) ([]parameters, error) {
	if len(g.Generators) < 2 || len(g.MergeKeys) == 0 {
		return nil, errors.New("a merge generator takes mergeKeys, and two generators or more")
	}
	var all []parameters
	var base map[string]parameters
	for i, generator := range g.Generators {
		generated, err := e.generate(ctx, generator, depth)
		keyed, keyErr := byMergeKeys(generated, g.MergeKeys)
		if err = cmp.Or(err, keyErr); err != nil {
			return nil, err
		}
		if i == 0 {
			all, base = generated, keyed
			continue
		}
		for key, override := range keyed {
			switch p := base[key]; {
			case p == nil:
			case e.isGo():
				if err := mergo.Merge(&p, override, mergo.WithOverride); err != nil {
					return nil, err
				}
			default:
				maps.Copy(p, override)
			}
		}
	}
	return all, nil
}

// byMergeKeys looks each key up at the top, as Argo CD does, also one with dots.
func byMergeKeys(all []parameters, keys []string) (map[string]parameters, error) {
	keyed := map[string]parameters{}
	for _, p := range all {
		values := map[string]any{}
		for _, key := range keys {
			values[key] = p[key]
		}
		key := string(encoded(values))
		if _, found := keyed[key]; found {
			return nil, fmt.Errorf("a generator of a merge gives %s twice; its mergeKeys must tell all apart", key)
		}
		keyed[key] = p
	}
	return keyed, nil
}
