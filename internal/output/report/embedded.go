package report

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// A document that is no longer than this reads well enough on one line.
const shortDocument = 60

// expandEmbedded returns a change's texts with the documents inside its strings laid out line by line.
func expandEmbedded(change plan.Change) (before, after string) {
	if change.Kind == crdKind {
		return change.BeforeText, change.AfterText
	}
	a, b := embeddedIn(change.Before, change.After, change.BeforeText), embeddedIn(change.After, change.Before, change.AfterText)
	// Where only a document's own spacing changes, laying it out would hide the change.
	if a.hidden || b.hidden {
		if before, after = a.text(), b.text(); before != after {
			return before, after
		}
	}
	return change.BeforeText, change.AfterText
}

// embedded is one side of a change, with a token in the place of each document.
type embedded struct {
	fields        map[string]any
	source, token string
	documents     []string
	// hidden says that a document which changes is not laid out in the side's own text.
	hidden bool
}

func embeddedIn(fields, other map[string]any, text string) *embedded {
	e := &embedded{source: secrets.SourceLine(text), token: "embedded"}
	for strings.Contains(text, e.token) {
		e.token += "x" + e.token
	}
	e.fields, _ = fieldpath.Rewrite(fields, other, func(_ fieldpath.Path, value, otherValue any) (any, fieldpath.Edit) {
		written, _ := value.(string)
		document := layOut(written)
		if !strings.Contains(document, "\n") {
			return nil, fieldpath.Descend
		}
		if value != otherValue && (document != strings.TrimRight(written, "\n") || strings.Contains(text, `\n`)) {
			e.hidden = true
		}
		e.documents = append(e.documents, document)
		return e.token + strconv.Itoa(len(e.documents)-1), fieldpath.Replace
	})
	return e
}

func layOut(written string) string {
	trimmed := strings.TrimSpace(written)
	if len(trimmed) > shortDocument && (trimmed[0] == '{' || trimmed[0] == '[') {
		var indented bytes.Buffer
		if json.Indent(&indented, []byte(trimmed), "", "  ") == nil {
			return indented.String()
		}
		var flow map[string]any
		if trimmed[1] != '{' && !strings.Contains(trimmed, "\n") && strings.HasSuffix(trimmed, "}") && yaml.Unmarshal([]byte(trimmed), &flow) == nil {
			return strings.TrimSpace(manifest.Format(flow))
		}
	}
	return strings.TrimRight(written, "\n")
}

func (e *embedded) text() string {
	if e.fields == nil {
		return ""
	}
	var text strings.Builder
	text.WriteString(e.source)
	for line := range strings.Lines(manifest.Format(e.fields)) {
		lead, number, _ := strings.Cut(line, e.token)
		position, err := strconv.Atoi(strings.TrimSpace(number))
		if err != nil || position < 0 || position >= len(e.documents) {
			text.WriteString(line)
			continue
		}
		indent := strings.Repeat(" ", len(lead)-len(strings.TrimLeft(lead, " -"))+2)
		text.WriteString(lead + "|\n" + indent + strings.ReplaceAll(e.documents[position], "\n", "\n"+indent) + "\n")
	}
	return text.String()
}
