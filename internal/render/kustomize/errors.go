package kustomize

import (
	"bytes"
	"errors"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// withoutContent rewords an error of kustomize, which quotes whole objects, patches and literals, those of Secrets too.
func withoutContent(err error) error {
	if err == nil {
		return nil
	}
	const baseOnTheWay = `recursed accumulation of path '([^']*)': `
	text := shown(err.Error())
	// Kustomize names a file without its folder, which is the last of the bases on the way to it.
	if bases := regexp.MustCompile(baseOnTheWay).FindAllStringSubmatch(text, -1); len(bases) > 0 {
		text = "in " + bases[len(bases)-1][1] + ": " + text
	}
	for _, quotation := range []string{
		"(?s) with config: `.*`", `(?s) in object \{.*`, `(?s)map\[(?:string|interface ?\{\})\]interface ?\{\}\{.*`, `(?s) ?\[patch: ".*"\]`,
		`(?s)(literal source)s? .*`, `(unknown anchor) '.*' referenced`, `: must build at directory: .*`, `(?s)(one of patch and path|set at the same time).*`, `(?s)\{".*\}`, "(?s) ?`[^`]*`", `(?s)\n(?:apiVersion|data|stringData|kind):.*`, `(?s):? ?node contents:.*`,
		`(?s)"[^"]*" is not a valid key name`, `(?s)(invalid utf8 bytes)[^\n]*`,
		`(?s)(invalid document separator|is not a string|invalid map key|nodes unequal|even length contents):.*`, `(?s)(is out of bounds) for value .*`,
		`(?s)file sources: .* source ".*" (key name or file path contains)`, `(?s)&yaml\.\w+\{.* (is expected to be)`,
		// What is left of each base on the way to the cause, which kustomize has first tried to read as a file.
		`accumulating resources: accumulation err='accumulating resources from '[^']*': [^']* is not a file': `,
		`recursed accumulation of path '[^']*': `, `accumulation err='`,
	} {
		text = regexp.MustCompile(quotation).ReplaceAllString(text, "$1")
	}
	return errors.New(strings.TrimRight(strings.Join(strings.Fields(text), " "), ": "))
}

// checkAliases refuses YAML whose aliases never end, or multiply. Kustomize expands them with no limit.
func checkAliases(content []byte) error {
	if !bytes.Contains(content, []byte("&")) || !bytes.Contains(content, []byte("*")) {
		return nil
	}
	const maxAddedNodes = 200_000
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return nil //nolint:nilerr // It has ended, is no YAML, or kustomize will say what is wrong with it.
		}
		if left := maxAddedNodes + len(content); !fitsExpanded(&document, &left, 0) {
			return errors.New("its YAML aliases expand past the limit, or contain themselves")
		}
	}
}

func fitsExpanded(node *yaml.Node, left *int, depth int) bool {
	const maxDepth = 1000
	if *left--; *left < 0 || depth > maxDepth {
		return false
	}
	if node.Alias != nil {
		return fitsExpanded(node.Alias, left, depth+1)
	}
	for _, child := range node.Content {
		if !fitsExpanded(child, left, depth+1) {
			return false
		}
	}
	return true
}
