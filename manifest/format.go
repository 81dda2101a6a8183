package manifest

import "go.yaml.in/yaml/v2"

// Format returns YAML in normal form: sorted keys, no comments, one style of quotes and indents.
func Format(fields map[string]any) string {
	// Only channels, functions and the like fail to marshal, and no decoded document holds those.
	text, _ := yaml.Marshal(fields)
	return string(text)
}
