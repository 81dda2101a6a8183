package secrets

import (
	"cmp"
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
)

// Shorter values would match ordinary words: "true" in a message, "admin" in a manifest.
const (
	shortestInMessages = 5
	shortestInChanges  = 8
)

// Set holds secret values. It is safe for concurrent use; the zero value is empty.
type Set struct {
	mutex sync.Mutex
	// values is true for those of Secrets, and false for those that are only kept out of messages.
	values map[string]bool
}

// Add notes values that no message may quote.
func (s *Set) Add(values ...string) { s.add(false, values) }

func (s *Set) add(ofSecret bool, values []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.values == nil {
		s.values = map[string]bool{}
	}
	for _, value := range values {
		for _, form := range []string{value, strings.TrimSpace(value)} {
			s.values[form] = s.values[form] || ofSecret
		}
	}
}

// AddObject notes the values of a Secret, or of each Secret in a SecretList.
func (s *Set) AddObject(secret map[string]any) {
	// A value of data that stringData overrides is a secret still.
	for _, field := range []string{"data", "stringData"} {
		s.add(true, slices.Collect(maps.Values(Values(map[string]any{field: secret[field]}))))
	}
	for _, item := range fieldpath.Get[[]any](secret, "items") {
		s.AddObject(fieldpath.Get[map[string]any](item))
	}
}

// AddCredentials notes the chart values whose keys say that they are credentials. A chart that fails
// to render has no Secrets yet to learn them from.
func (s *Set) AddCredentials(values map[string]any) {
	credential := regexp.MustCompile(`(?i)(password|passwd|passphrase|secret|token|credentials?|(api|access|private|secret)_?key)$`)
	fieldpath.Rewrite(values, nil, func(path fieldpath.Path, value, _ any) (any, fieldpath.Edit) {
		key := path[len(path)-1].Key
		if text, isText := value.(string); isText && credential.MatchString(key) && !strings.HasPrefix(key, "existing") {
			s.Add(text)
		}
		return nil, fieldpath.Descend
	})
}

// spellings returns each value of at least the given length: plain, in base64 and as Go quotes it,
// longest first.
func (s *Set) spellings(shortest int, ofSecretsOnly bool) []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var all []string
	for value, ofSecret := range s.values {
		if len(value) >= shortest && (ofSecret || !ofSecretsOnly) {
			quoted := strconv.Quote(value)
			all = append(all, value, base64.StdEncoding.EncodeToString([]byte(value)), quoted[1:len(quoted)-1])
		}
	}
	slices.SortFunc(all, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	return slices.Compact(all)
}
