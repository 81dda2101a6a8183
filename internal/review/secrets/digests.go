package secrets

import (
	"regexp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// digests tells the hashes that a chart makes of its own input, most often so that pods restart when a Secret changes. Whoever has
// the chart and such a hash can test guesses of the secret.
type digests struct{ anyLength, full *regexp.Regexp }

func newDigests() digests {
	return digests{
		anyLength: regexp.MustCompile(`^(?:sha\d+[:-])?(?:[0-9a-fA-F]{6,}|[A-Za-z0-9+/]{27,}={0,2})$`),
		// SHA-256 or longer, which a label cuts to 63 characters.
		full: regexp.MustCompile(`^[0-9a-f]{62,128}$`),
	}
}

// isDigestAt goes by the key, or by the length alone. The digest of an image or of a commit names something public.
func (d digests) isDigestAt(document map[string]any, path fieldpath.Path, value string) bool {
	const shortest = 6
	if value = strings.TrimSpace(value); len(value) < shortest || !d.anyLength.MatchString(value) || startsWithMarker(value) {
		return false
	}
	key := path[len(path)-1].Key
	if key == "value" && len(path) > 1 {
		key = path[len(path)-2].Name + " " + fieldpath.Get[string](path[:len(path)-1].Get(document), "name")
	}
	has := func(list string) bool {
		return slices.ContainsFunc(words(key), func(word string) bool { return oneOf(word, list) })
	}
	switch {
	case has("checksum checksums secret secrets"):
		return has("checksum checksums hash sha digest md sum version revision") || d.full.MatchString(value)
	case has("image tag git commit vcs build source fingerprint thumbprint"), strings.HasPrefix(value, "sha256:"):
		return false
	}
	return has("hash confighash") || d.full.MatchString(value) || has("config") && has("sha digest md sum")
}
