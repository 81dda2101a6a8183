package secrets

import (
	"regexp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// A shorter value would match ordinary words, such as "true".
const shortestInMessages = 5

// Scrubber returns a function that takes the set's values out of a message, as well as passwords in
// URLs and command lines, and the pieces of a document that a YAML parser quotes.
func (s *Set) Scrubber() func(message string) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.scrub == nil {
		s.scrub = scrubber(s.notes)
	}
	return s.scrub
}

func scrubber(n notes) func(string) string {
	keys := newRecognizer(n.names)
	values := keys.secretsOf(n)
	for _, tree := range n.chartValues {
		values = append(values, suspectedIn(tree)...)
	}
	known, public := newFinder(values, shortestInMessages), newPublicText(n)
	quoted := regexp.MustCompile("(?s)(unknown anchor |invalid map key: |invalid (?i:yaml )?document separator: |unsupported map key of type|cannot (?:decode|unmarshal) !!\\w+ `).*")
	argument := regexp.MustCompile(`(--(?:password|kube-token)(?:=| +))[^\s"]+`)
	return func(message string) string {
		spans := keys.inMessage(message)
		for _, h := range known.find(message) {
			// A message may quote a Secret that is written out in a template, so public text goes too, but not from within a name.
			if !withinName(message, h.span) || !public.shows(h, message) {
				spans = append(spans, h.span)
			}
		}
		message = replaced(message, merged(spans), func(int) string { return Unchanged })
		message = argument.ReplaceAllString(WithoutURLPasswords(message), "${1}"+Unchanged)
		return quoted.ReplaceAllString(message, "${1}"+Unchanged)
	}
}

// inMessage finds the credentials that need no key. The rules for keys would take prose for settings.
func (r recognizer) inMessage(message string) []span {
	return slices.Concat(r.wellKnownTokens(message), r.inCommandLines(message), r.inStatements(message), groups(r.privateKey, message))
}

// suspectedIn gives the values no benefit of the doubt, as a message loses little by a needless mask.
func suspectedIn(values map[string]any) []string {
	var found []string
	fieldpath.Rewrite(values, nil, func(path fieldpath.Path, value, _ any) (any, fieldpath.Edit) {
		if written, isText := value.(string); isText && namesCredential(path[len(path)-1].Key) {
			found = append(found, written)
		}
		return nil, fieldpath.Descend
	})
	return found
}

func namesCredential(key string) bool {
	return slices.Contains([]meaning{credential, mostlyCredential, mostlyName, header, qualified}, meaningOf(key))
}

func withinName(text string, s span) bool {
	const joints = "-_./"
	before, after := strings.TrimRight(text[:s.start], joints), strings.TrimLeft(text[s.end:], joints)
	followsName := before != "" && isAlphanumeric(before[len(before)-1]) && !strings.HasSuffix(before, `\n`)
	leadsName := after != "" && isAlphanumeric(after[0])
	return followsName || leadsName
}

// WithoutURLPasswords hides the password of each URL in the text.
func WithoutURLPasswords(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	return regexp.MustCompile(`(://[^/\s:@]*:)[^\s/]+@`).ReplaceAllString(text, "${1}"+Unchanged+"@")
}
