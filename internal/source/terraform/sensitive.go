package terraform

import (
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// sensitive returns all that the plan marks so, whichever resource has it: a mark can get lost on the way to a release.
func (f *planFile) sensitive() (found []string) {
	for name, variable := range f.Configuration.RootModule.Variables {
		if variable.Sensitive {
			found = append(found, secrets.Scalars(f.Variables[name].Value)...)
		}
	}
	for _, output := range f.OutputChanges {
		found = append(found, slices.Concat(marked(output.Before, output.BeforeSensitive), marked(output.After, output.AfterSensitive))...)
	}
	for _, c := range f.ResourceChanges {
		found = append(found, c.sensitive()...)
	}
	for _, module := range f.PriorState.Values.RootModule.all() {
		for _, resource := range module.Resources {
			if resource.Mode == "data" {
				found = append(found, marked(resource.Values, resource.SensitiveValues)...)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(found)))
}

func (c *resourceChange) sensitive() []string {
	of := marked
	if c.Type == releaseType {
		of = markedInRelease
	}
	return slices.Concat(of(c.Change.Before, c.Change.BeforeSensitive), of(c.Change.After, c.Change.AfterSensitive))
}

// marked returns the texts that lie at or below a mark.
func marked(value, marks any) (found []string) {
	switch marks := marks.(type) {
	case map[string]any:
		for key, mark := range marks {
			found = append(found, marked(fieldpath.Get[any](value, key), mark)...)
		}
	case []any:
		for i, item := range fieldpath.Get[[]any](value) {
			found = append(found, marked(item, markAt(marks, i))...)
		}
	case bool:
		if marks {
			return secrets.Scalars(value)
		}
	}
	return found
}

// markedInRelease returns the values as they reach the chart too: each of a document, and those of set with their escapes undone.
func markedInRelease(attributes, marks any) (found []string) {
	for name, value := range fieldpath.Get[map[string]any](attributes) {
		mark := below(marks, name)
		switch name {
		case "values":
			for _, text := range marked(value, mark) {
				var document any
				_ = yaml.Unmarshal([]byte(text), &document) // One that does not parse is still masked as a whole.
				found = append(append(found, text), secrets.Scalars(document)...)
			}
		case "set", "set_list", "set_sensitive":
			for i, item := range fieldpath.Get[[]any](value) {
				itemMark := markAt(mark, i)
				if mark == true || name == "set_sensitive" {
					itemMark = true
				}
				for _, text := range marked(fieldpath.Get[any](item, "value"), below(itemMark, "value")) {
					found = append(found, spellings(text, fieldpath.Get[string](item, "type"))...)
				}
			}
		default:
			found = append(found, marked(value, mark)...)
		}
	}
	return found
}

func below(marks any, key string) any {
	if marks == true {
		return true
	}
	return fieldpath.Get[any](marks, key)
}

// spellings returns the value of an assignment as it is written, and as it is parsed.
func spellings(value, valueType string) []string {
	parsed := map[string]any{}
	_ = assignment{Name: "key", Value: value, Type: valueType}.apply(parsed) // What has parsed so far counts.
	return append(secrets.Scalars(parsed), value)
}
