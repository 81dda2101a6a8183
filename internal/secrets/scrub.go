package secrets

import (
	"regexp"
	"strings"
)

// Scrubber returns a function that takes the set's values out of a message, as well as passwords in
// URLs and the pieces of a document that a YAML parser quotes.
func (s *Set) Scrubber() func(message string) string {
	var pairs []string
	for _, spelling := range s.spellings(shortestInMessages) {
		pairs = append(pairs, spelling, Unchanged)
	}
	replacer := strings.NewReplacer(pairs...)
	password := regexp.MustCompile(`(://[^/\s:@]*:)[^\s/]+@`)
	quoted := regexp.MustCompile("(?s)(unknown anchor |invalid map key: |unsupported map key of type|cannot (?:decode|unmarshal) !!\\w+ `).*")
	return func(message string) string {
		message = password.ReplaceAllString(replacer.Replace(message), "${1}"+Unchanged+"@")
		return quoted.ReplaceAllString(message, "${1}"+Unchanged)
	}
}
