package secrets

import "github.com/helm-diff2/helm-diff2/internal/support/fieldpath"

// Scalars returns the text of each string and number that a value is or holds.
func Scalars(value any) (texts []string) {
	eachScalar(map[string]any{"": value}, func(_ fieldpath.Path, written string) { texts = append(texts, written) })
	return texts
}
