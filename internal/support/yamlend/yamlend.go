// Package yamlend tells whether the white space that ends a YAML document is part of a value.
package yamlend

import (
	"bytes"
	"regexp"
	"strings"

	"sigs.k8s.io/yaml"
)

// Trim returns a document, given without its last line end, without the white space around it. That at the
// end stays if it belongs to a value, as it may in a block scalar.
func Trim(document string) string {
	document = strings.TrimLeft(document, " \t\r\n")
	trimmed := strings.TrimSpace(document)
	if trimmed == "" || !mayMatter(trimmed, strings.TrimPrefix(document, trimmed)) {
		return trimmed
	}
	return trimUnlessDecodedOtherwise(document, trimmed)
}

func trimUnlessDecodedOtherwise(document, trimmed string) string {
	with, withErr := yaml.YAMLToJSON([]byte(document + "\n"))
	without, withoutErr := yaml.YAMLToJSON([]byte(trimmed + "\n"))
	if withErr != nil || withoutErr != nil || bytes.Equal(with, without) {
		return trimmed
	}
	return document
}

// mayMatter spares decoding nearly every document; docs/performance.md says what that gains. Any block scalar keeps
// spaces, but only one whose header has a "+" keeps empty lines.
func mayMatter(text, end string) bool {
	if end == "" {
		return false
	}
	// A space of another kind, such as a no-break space, is part of any value.
	if strings.Trim(end, " \t\r\n") != "" {
		return true
	}
	endsInSpaces := strings.ContainsAny(end, " \t")
	for line := range strings.Lines(text) {
		mayKeepEnd := endsInSpaces || strings.Contains(line, "+")
		if mayKeepEnd && strings.ContainsAny(line, "|>") && blockHeader.MatchString(line) {
			return true
		}
	}
	return false
}

// blockHeader matches each line that starts a block scalar, and a few others.
var blockHeader = regexp.MustCompile(`[|>][-+1-9]*\s*(#|$)`)
