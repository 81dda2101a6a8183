package secrets

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Stripper returns a function that takes out of a chart's file what may be a secret: a credential by its key, and a
// text that the chart's objects hold as one. The user's values play no part, so the result tells nothing of them.
func Stripper(objects []*manifest.Object, userValues map[string]any) func(file string) string {
	keys, held := newRecognizer(nil), &Set{}
	for _, object := range objects {
		switch object.Kind {
		case "Secret":
			held.AddObject(object.Fields())
		case "CustomResourceDefinition":
		default:
			held.AddCredentials(object.Fields())
		}
	}
	given := map[string]bool{}
	eachScalar(userValues, func(_ fieldpath.Path, written string) { given[written] = true })
	var spellings []string
	for _, value := range keys.secretsOf(notesOf(held)) {
		if !given[value] {
			spellings = append(append(spellings, strings.Split(value, "\n")...), base64.StdEncoding.EncodeToString([]byte(value)))
		}
	}
	known := newFinder(spellings, prefixSize)
	return func(file string) string {
		file = withoutSuspectProse(file)
		spans := keys.settings(file)
		for _, h := range slices.Concat(known.exact.find(file), known.findEscaped(file)) {
			spans = append(spans, h.span)
		}
		return replaced(file, merged(spans), func(int) string { return Unchanged })
	}
}

// withoutSuspectProse drops the comments and table rows that may hold a credential, as searching them would take most of the time.
func withoutSuspectProse(file string) string {
	var kept strings.Builder
	for line := range strings.Lines(file) {
		isProse := strings.HasPrefix(strings.TrimSpace(line), "#") || strings.HasPrefix(line, "|")
		if !isProse || !mentionsCredential(strings.ToLower(line)) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
