// Package yamlend tells whether the white space that ends a YAML document is part of a value.
package yamlend

import (
	"bytes"
	"strings"

	"sigs.k8s.io/yaml"
)

// Trim returns a document, given without its last line end, without the white space around it. That at the
// end stays if it belongs to a block scalar.
func Trim(document string) string {
	document = strings.TrimLeft(document, " \t\r\n")
	trimmed := strings.TrimSpace(document)
	if trimmed == "" || !mayMatter(trimmed, strings.TrimPrefix(document, trimmed)) {
		return trimmed
	}
	with, withErr := yaml.YAMLToJSON([]byte(document + "\n"))
	without, withoutErr := yaml.YAMLToJSON([]byte(trimmed + "\n"))
	if withErr != nil || withoutErr != nil || bytes.Equal(with, without) {
		return trimmed
	}
	return document
}

// mayMatter spares decoding nearly every document. Any block scalar keeps spaces, but only one whose header
// has a "+" keeps empty lines.
func mayMatter(text, end string) bool {
	if end == "" {
		return false
	}
	spaces := strings.ContainsAny(end, " \t")
	for line := range strings.Lines(text) {
		if !spaces && !strings.Contains(line, "+") {
			continue
		}
		line, _, _ = strings.Cut(strings.TrimSpace(line), " #")
		beforeIndicators := strings.TrimRight(line, "+-123456789 ")
		isHeader := strings.HasSuffix(beforeIndicators, "|") || strings.HasSuffix(beforeIndicators, ">")
		keepsEnd := spaces || strings.Contains(line[len(beforeIndicators):], "+")
		if isHeader && keepsEnd {
			return true
		}
	}
	return false
}
