package argocd

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-diff2/helm-diff2/internal/support/blame"
)

// A selector may keep few of many.
const maxParametersOnTheWay = 50 * maxApplications

// generate runs one item of a list of generators.
func (e *expansion) generate(ctx context.Context, generator map[string]any, depth int) ([]parameters, error) {
	var selector metav1.LabelSelector
	if err := decode(generator["selector"], &selector); err != nil {
		return nil, fmt.Errorf("a selector: %w", err)
	} else if err := validate(selector); err != nil {
		return nil, fmt.Errorf("a selector: %w", err)
	}
	kinds := slices.DeleteFunc(slices.Sorted(maps.Keys(generator)), func(key string) bool { return key == "selector" || generator[key] == nil })
	if len(kinds) == 0 {
		return nil, errors.New("a generator is empty; one without settings is written as `clusters: {}`")
	}
	if len(kinds) > 1 && depth > 0 {
		return nil, fmt.Errorf("one generator of a matrix or a merge is both %s and %s; start each with a dash", kinds[0], kinds[1])
	}
	var selected []parameters
	for _, kind := range kinds {
		all, err := e.generateKind(ctx, kind, generator[kind], depth)
		if e.made += len(all) + 1; e.made > maxParametersOnTheWay {
			return nil, errTooMany
		}
		if err != nil {
			return nil, err
		}
		for _, p := range all {
			if isEmpty(selector) || selects(selector, flattened(p)) {
				selected = append(selected, p)
			}
		}
	}
	return selected, nil
}

func (e *expansion) generateKind(ctx context.Context, kind string, settings any, depth int) ([]parameters, error) {
	switch kind {
	case "list":
		return run(settings, e.list)
	case "git":
		return run(settings, func(g gitGenerator) ([]parameters, error) { return e.git(ctx, g) })
	case "clusters":
		return run(settings, func(g clustersGenerator) ([]parameters, error) { return e.clusters(ctx, g) })
	case "matrix", "merge":
		if depth > 1 {
			return nil, errors.New("matrix and merge generators may be nested only once")
		}
		combine := map[string]func(context.Context, combination, int) ([]parameters, error){"matrix": e.matrix, "merge": e.merge}[kind]
		return run(settings, func(g combination) ([]parameters, error) { return combine(ctx, g, depth+1) })
	case "scmProvider", "pullRequest", "clusterDecisionResource", "plugin":
		return nil, blame.OnAccess(fmt.Errorf("its %s generator needs a service, and none is asked", kind))
	}
	return nil, fmt.Errorf("%q is no generator", kind)
}

func run[Generator any](settings any, generate func(Generator) ([]parameters, error)) ([]parameters, error) {
	var generator Generator
	if err := decode(settings, &generator); err != nil {
		return nil, fmt.Errorf("a generator's %w", err)
	}
	return generate(generator)
}

func isEmpty(selector metav1.LabelSelector) bool {
	return len(selector.MatchLabels)+len(selector.MatchExpressions) == 0
}

// validate refuses what Argo CD does. Such a selector must not read as one that matches nothing.
func validate(selector metav1.LabelSelector) error {
	for _, e := range selector.MatchExpressions {
		takesValues, isKnown := map[metav1.LabelSelectorOperator]bool{"In": true, "NotIn": true, "Exists": false, "DoesNotExist": false}[e.Operator]
		switch {
		case !isKnown:
			return fmt.Errorf("%q is no operator; write In, NotIn, Exists or DoesNotExist", e.Operator)
		case takesValues && len(e.Values) == 0:
			return fmt.Errorf("the operator %s needs values", e.Operator)
		case !takesValues && len(e.Values) > 0:
			return fmt.Errorf("the operator %s takes no values", e.Operator)
		}
	}
	return nil
}

// selects is Kubernetes' label selector, but for values that no label could have, such as URLs.
func selects(selector metav1.LabelSelector, labels map[string]string) bool {
	for key, wanted := range selector.MatchLabels {
		if value, found := labels[key]; !found || value != wanted {
			return false
		}
	}
	return !slices.ContainsFunc(selector.MatchExpressions, func(e metav1.LabelSelectorRequirement) bool {
		value, found := labels[e.Key]
		isIn := found && slices.Contains(e.Values, value)
		return !map[metav1.LabelSelectorOperator]bool{"In": isIn, "NotIn": !isIn, "Exists": found, "DoesNotExist": !found}[e.Operator]
	})
}

// flattened joins nested keys, and the positions in lists, with dots.
func flattened(p parameters) map[string]string {
	flat := map[string]string{}
	var add func(key string, value any)
	add = func(key string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for name, inner := range value {
				add(key+"."+name, inner)
			}
		case map[string]string:
			for name, inner := range value {
				add(key+"."+name, inner)
			}
		case []any:
			for i, inner := range value {
				add(key+"."+strconv.Itoa(i), inner)
			}
		default:
			flat[key] = fmt.Sprint(value)
		}
	}
	for key, value := range p {
		add(key, value)
	}
	return flat
}

// flatParameters returns them as the old kind of template takes them.
func flatParameters(p parameters) parameters {
	flat := parameters{}
	for key, value := range flattened(p) {
		flat[key] = value
	}
	return flat
}

// addValues gives a generator's `values`, which may use its other parameters, but not each other.
func (e *expansion) addValues(p parameters, values map[string]string) (err error) {
	if len(values) == 0 {
		return nil
	}
	rendered := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if rendered[key], err = e.text(values[key], p); err != nil {
			return err
		}
	}
	added := parameters{"values": rendered}
	if !e.isGo() {
		added = flatParameters(added)
	}
	maps.Copy(p, added)
	return nil
}
