package flux

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	byflux "github.com/helm-diff2/helm-diff2/internal/deploy/flux"
	"github.com/helm-diff2/helm-diff2/internal/support/blame"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// resourceSetSpec is that of a ResourceSet of the Flux Operator: templates, and the inputs for each of which they are rendered.
type resourceSetSpec struct {
	templates
	Steps         []templates
	Inputs        []json.RawMessage
	InputsFrom    []providerReference
	InputStrategy struct {
		Name                  string
		IncludeEmptyProviders bool
	}
}

type templates struct {
	Resources         []json.RawMessage
	ResourcesTemplate string
}

// operator does what the Flux Operator does with its ResourceSets and FluxInstances.
type operator struct{ *view }

// expand returns the objects of a ResourceSet.
func (v operator) expand(ctx context.Context, set *object) (objects []map[string]any, _ error) {
	spec, err := specOf[resourceSetSpec](set)
	if err != nil {
		return nil, err
	}
	inputs, err := v.inputsOf(ctx, set, spec)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, text := range spec.texts() {
		for _, input := range inputs {
			rendered, err := renderResources(text, input)
			if err != nil {
				return nil, err
			}
			for _, o := range rendered {
				id := fmt.Sprint(o.APIVersion, keyOf("", o.Fields()))
				if !seen[id] && !set.rules().LeavesAlone(o.Fields()) {
					objects, seen[id] = append(objects, o.Fields()), true
				}
			}
		}
	}
	text := encoded(objects)
	for _, annotation := range []string{"checksumFrom", "convertKubeConfigFrom"} {
		if strings.Contains(text, byflux.OperatorMarkPrefix+annotation) {
			v.uncheck("Look at the changes of the objects that it names.", "%s uses %s, so the operator also changes it when what that names changes.", set.key, annotation)
		}
	}
	if usesID := strings.Contains(text, unknownID); usesID && v.hasCluster(set.key) {
		return nil, blame.OnAccess(fmt.Errorf("%s uses inputs.id, which only the operator knows; give each input an id, or plan with --base", set.key))
	} else if usesID {
		v.guess("Give each input an id.", "%s uses inputs.id, which only the operator knows, so it has a placeholder that starts with %s.", set.key, unknownID)
	}
	return objects, nil
}

// texts returns the templates, the one that wins first.
func (s resourceSetSpec) texts() (texts []string) {
	for _, part := range append([]templates{s.templates}, s.Steps...) {
		for _, resource := range part.Resources {
			text, _ := yaml.JSONToYAML(resource) // It was decoded as JSON.
			texts = append(texts, string(text))
		}
		texts = append(texts, part.ResourcesTemplate)
	}
	return texts
}

func renderResources(text string, input map[string]any) ([]*manifest.Object, error) {
	// These functions read neither the environment, nor the network, nor the clock.
	functions := sprig.HermeticTxtFuncMap()
	maps.Copy(functions, template.FuncMap{
		"inputs": func() map[string]any { return input },
		"toYaml": func(value any) (string, error) {
			text, err := yaml.Marshal(value)
			return strings.TrimSuffix(string(text), "\n"), err
		},
		"slugify": func(text string) string {
			const longestLabel = 63
			slug := joinedWords(text, "-")
			return strings.TrimRight(slug[:min(len(slug), longestLabel)], "-")
		},
	})
	var rendered strings.Builder
	parsed, err := template.New("resource").Delims("<<", ">>").Funcs(functions).Option("missingkey=error").Parse(text)
	if err == nil {
		err = parsed.Execute(&rendered, nil)
	}
	if err != nil {
		return nil, err
	}
	objects, err := manifest.Parse(rendered.String(), manifest.Options{})
	for _, o := range objects {
		err = cmp.Or(err, o.Err())
	}
	return objects, err
}

func joinedWords(text, separator string) string {
	return strings.Join(regexp.MustCompile(`[a-z0-9]+`).FindAllString(strings.ToLower(text), -1), separator)
}

// withCopiedData gives a ConfigMap or a Secret the data of the one that its copyFrom names. It reports whether that is known.
func (v operator) withCopiedData(ctx context.Context, set key, fields map[string]any, t *taint) (_ map[string]any, known bool) {
	from := fieldpath.Get[string](fields, "metadata", "annotations", byflux.OperatorMarkPrefix+"copyFrom")
	namespace, name, isCopy := strings.Cut(from, "/")
	copied := keyOf(set.cluster, fields)
	if !isCopy || copied.kind != kindConfigMap && copied.kind != kindSecret {
		return fields, true
	}
	original := key{cluster: set.cluster, kind: copied.kind, namespace: namespace, name: name}
	o, _ := v.find(ctx, original) // The note stands for an error too.
	if o == nil {
		t.uncheck(fixWithCluster, "%s was not found, so its copies are planned without their data.", original)
		return fields, false
	}
	t.add(o.taint)
	fields = maps.Clone(fields)
	for _, field := range []string{"data", "binaryData", "stringData"} {
		if delete(fields, field); o.fields[field] != nil {
			fields[field] = o.fields[field]
		}
	}
	if fields["type"] == nil && o.fields["type"] != nil {
		fields["type"] = o.fields["type"]
	}
	return fields, true
}

// filledByOperator points to the fields of a ResourceSet's object that the operator works out, and no plan does.
func filledByOperator(live *manifest.Object) []string {
	const checksum = "/metadata/annotations/fluxcd.controlplane.io~1checksum"
	pointers := []string{checksum, "/spec/template" + checksum, "/spec/jobTemplate/spec/template" + checksum}
	if _, converts := live.Annotation(byflux.OperatorMarkPrefix + "convertKubeConfigFrom"); converts {
		pointers = append(pointers, "/data/address", "/data/ca.crt")
	}
	return pointers
}
