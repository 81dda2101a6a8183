package secrets

import (
	"regexp"
	"strings"
)

// Scrubber returns a function that takes the set's values out of a message, as well as passwords in
// URLs and the pieces of a document that a YAML parser quotes.
func (s *Set) Scrubber() func(message string) string {
	var pairs []string
	for _, spelling := range s.spellings(shortestInMessages, false) {
		pairs = append(pairs, spelling, Unchanged)
	}
	replacer := strings.NewReplacer(pairs...)
	quoted := regexp.MustCompile("(?s)(unknown anchor |invalid map key: |unsupported map key of type|cannot (?:decode|unmarshal) !!\\w+ `).*")
	return func(message string) string {
		return quoted.ReplaceAllString(WithoutURLPasswords(replacer.Replace(message)), "${1}"+Unchanged)
	}
}

// WithoutURLPasswords hides the password of each URL in the text.
func WithoutURLPasswords(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	return regexp.MustCompile(`(://[^/\s:@]*:)[^\s/]+@`).ReplaceAllString(text, "${1}"+Unchanged+"@")
}
