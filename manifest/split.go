package manifest

import "strings"

const sourceComment = "# Source: "

type document struct {
	text, source string
}

// split cuts a stream wherever a line starts with "---", as Helm does: whatever follows on that
// line belongs to the next document.
func split(stream string) []document {
	var documents []document
	source := ""
	stream = strings.TrimPrefix(strings.TrimSpace(strings.TrimPrefix(stream, "\ufeff")), "---")
	for text := range strings.SplitSeq(stream, "\n---") {
		if text = strings.TrimSpace(text); text == "" {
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
