package flux

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"

	byflux "github.com/helm-diff2/helm-diff2/internal/deploy/flux"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
)

// variables are those of a Kustomization's postBuild.
type variables struct {
	// active is false if there are none, as Flux then leaves ${...} as it is.
	active bool
	values map[string]variable
	// unknown tells of the ConfigMaps and Secrets that cannot be read, any of which may set any variable.
	unknown taint
	// isStrict reports whether a variable that is not set is an error, and not empty.
	isStrict func() bool
}

type variable struct {
	value string
	taint
}

func (v *view) variables(ctx context.Context, k *kustomization) (variables, error) {
	post := k.spec.PostBuild
	all := variables{values: map[string]variable{}, isStrict: func() bool { return v.controllerOf(ctx, k.kind).substitutesStrictly() }}
	var failure error
	for _, ref := range post.SubstituteFrom {
		d, err := v.data(ctx, k.key, ref)
		failure = cmp.Or(failure, err)
		if d.unknown != nil {
			all.addUnknown(d)
		}
		for name, value := range d.values {
			set := variable{value: strings.ReplaceAll(value, "\n", ""), taint: d.taint}
			if d.kind == kindSecret && !gitops.IsSOPSPlaceholder(value) {
				set.add(taint{secrets: []string{set.value}})
			}
			all.values[name] = set
		}
	}
	for name, value := range post.Substitute {
		all.values[name] = variable{value: strings.ReplaceAll(value, "\n", "")}
	}
	for _, name := range slices.Sorted(maps.Keys(all.values)) {
		if !isVariableName(name) {
			failure = cmp.Or(failure, fmt.Errorf("%q is no name of a variable, which Flux refuses; use letters, digits and _", name))
		}
	}
	all.active = len(all.values) > 0 || len(all.unknown.unchecked) > 0 || post.SubstituteStrategy == "Always"
	return all, failure
}

func (vs *variables) addUnknown(d data) {
	var t taint
	t.guess(d.unknown.Fix, "%s, so a variable that it may set has its default, or else the placeholder unknown-NAME.", d.unknown.Message)
	vs.unknown.add(t)
	for name, earlier := range vs.values {
		earlier.add(t)
		vs.values[name] = earlier
	}
}

func isVariableName(name string) bool {
	return regexp.MustCompile(`^[A-Za-z_]\w*$`).MatchString(name)
}

// substitute returns the object with its variables replaced, and adds to the taint what they bring.
func (vs variables) substitute(fields map[string]any, t *taint) (map[string]any, error) {
	if !vs.active || (byflux.Kustomization{}).HasMark(fields, "substitute", "disabled") {
		return fields, nil
	}
	text := []byte(encoded(fields))
	if !slices.Contains(text, '$') {
		return fields, nil
	}
	var unset []string
	result, err := replaceIn(fields, func(name string) (string, bool) {
		set, isSet := vs.values[name]
		if t.add(set.taint); isSet {
			return set.value, true
		}
		t.add(vs.unknown)
		switch {
		case alwaysHasDefault(text, name):
		case len(vs.unknown.unchecked) > 0:
			return "unknown-" + strings.ToLower(strings.ReplaceAll(strings.Trim(name, "_"), "_", "-")), true
		case vs.isStrict():
			unset = union(unset, []string{name})
		}
		return "", true
	})
	if err != nil {
		result = fields
	} else if len(unset) > 0 {
		err = fmt.Errorf("no variable is named %s; set it in postBuild, give it a default, or write $${%s} for the text itself", strings.Join(unset, " or "), unset[0])
	}
	if err != nil {
		return result, fmt.Errorf("cannot substitute in %s: %w", keyOf("", fields), err)
	}
	return result, nil
}

// replaceIn works on the text that Flux writes of the object, so the quotes of the repository's file are gone.
func replaceIn(fields map[string]any, lookUp func(string) (string, bool)) (map[string]any, error) {
	text, err := yaml.Marshal(fields)
	if err != nil {
		return nil, err
	}
	replaced, err := envsubst.Eval(string(text), lookUp)
	if err != nil {
		return nil, err
	}
	return decodeObject(replaced)
}

func alwaysHasDefault(text []byte, name string) bool {
	return !regexp.MustCompile(`(^|[^$])\$\{(#` + regexp.QuoteMeta(name) + `\}|` + regexp.QuoteMeta(name) + `([}^,#%/]|:[^-=+?]))`).Match(text)
}

func decodeObject(text string) (fields map[string]any, err error) {
	encoded, err := yaml.YAMLToJSON([]byte(text))
	if err != nil || utiljson.Unmarshal(encoded, &fields) != nil {
		// The parser may quote a value.
		return nil, errors.New("with the values in place it is no YAML; look for one that starts with a sign such as * or {, or that holds \": \"")
	}
	return fields, nil
}
