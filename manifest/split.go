package manifest

import (
	"strings"
	"unicode"

	"github.com/helm-diff2/helm-diff2/internal/support/yamlend"
)

const sourceComment = "# Source: "

type document struct {
	text, source string
}

// split cuts a stream wherever a line starts with "---", as Helm does: whatever follows on that
// line belongs to the next document.
func split(stream string) []document {
	var documents []document
	source := ""
	stream = strings.TrimLeftFunc(strings.TrimPrefix(stream, "\ufeff"), unicode.IsSpace)
	stream = strings.TrimSuffix(strings.TrimPrefix(stream, "---"), "\n")
	for text := range strings.SplitSeq(stream, "\n---") {
		text = yamlend.Trim(text)
		if text == "" {
			continue
		}
		// A file of crds/ has one comment for all its documents.
		if rest, found := strings.CutPrefix(text, sourceComment); found {
			line, _, _ := strings.Cut(rest, "\n")
			source = strings.TrimSpace(line)
		}
		documents = append(documents, document{text: text, source: source})
	}
	return documents
}
