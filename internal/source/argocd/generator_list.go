package argocd

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/yaml"
)

type listGenerator struct {
	Elements     json.RawMessage `json:"elements"`
	ElementsYAML string          `json:"elementsYaml"`
}

func (e *expansion) list(g listGenerator) ([]parameters, error) {
	var elements, more []parameters
	if len(g.Elements) > 0 && json.Unmarshal(g.Elements, &elements) != nil {
		return nil, errors.New("the elements of a list generator must be maps")
	}
	for i := 0; !e.isGo() && i < len(elements); i++ {
		if key := firstNonText(elements[i], true); key != "" {
			return nil, fmt.Errorf("%s of a list's element is no text; put it in quotes, or set goTemplate", key)
		}
		elements[i] = flatParameters(elements[i])
	}
	if err := yaml.Unmarshal([]byte(g.ElementsYAML), &more); err != nil {
		return nil, fmt.Errorf("elementsYaml: %w", err)
	}
	return append(elements, more...), nil
}

func firstNonText(element parameters, mayHaveValues bool) string {
	for _, key := range slices.Sorted(maps.Keys(element)) {
		if values, isMap := element[key].(map[string]any); isMap && mayHaveValues && key == "values" {
			if inner := firstNonText(values, false); inner != "" {
				return "values." + inner
			}
		} else if _, isText := element[key].(string); !isText {
			return key
		}
	}
	return ""
}
