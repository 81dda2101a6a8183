package secrets

import (
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Mask returns the changes with the set's values masked wherever they stand outside Secrets' data.
// The changes must have their Before and After.
func (s *Set) Mask(changes []plan.Change) []plan.Change {
	known := newIndex(s.spellings(shortestInChanges, true))
	if len(known) == 0 {
		return changes
	}
	changes = slices.Clone(changes)
	for i := range changes {
		c := &changes[i]
		before, beforeMasked := fieldpath.Rewrite(c.Before, c.After, known.masker(Old))
		after, afterMasked := fieldpath.Rewrite(c.After, c.Before, known.masker(New))
		// A value may also stand in a comment, which the rewritten text no longer has.
		if !beforeMasked && !afterMasked && !known.inComment(c.BeforeText) && !known.inComment(c.AfterText) {
			continue
		}
		if before != nil {
			c.Before, c.BeforeText = before, SourceLine(c.BeforeText)+manifest.Format(before)
		}
		if after != nil {
			c.After, c.AfterText = after, SourceLine(c.AfterText)+manifest.Format(after)
		}
	}
	return changes
}

// index holds the spellings by their first bytes, so that a text is read once however many there are.
type index map[string][]string

func newIndex(spellings []string) index {
	known := index{}
	for _, spelling := range spellings {
		known[spelling[:shortestInChanges]] = append(known[spelling[:shortestInChanges]], spelling)
	}
	return known
}

// find returns the first secret in the text and its position, or -1.
func (known index) find(text string) (string, int) {
	for i := 0; i+shortestInChanges <= len(text); i++ {
		for _, spelling := range known[text[i:i+shortestInChanges]] {
			if strings.HasPrefix(text[i:], spelling) {
				return spelling, i
			}
		}
	}
	return "", -1
}

func (known index) inComment(text string) bool {
	for line := range strings.Lines(strings.TrimPrefix(text, SourceLine(text))) {
		if _, comment, found := strings.Cut(line, "#"); found {
			if _, at := known.find(comment); at >= 0 {
				return true
			}
		}
	}
	return false
}

func (known index) masker(changed string) fieldpath.Editor {
	return func(path fieldpath.Path, value, other any) (any, fieldpath.Edit) {
		rest, isText := value.(string)
		if number, isNumber := value.(int64); isNumber {
			rest, isText = text(number), true
		}
		if !isText || NamesObject(path) {
			return nil, fieldpath.Descend
		}
		var masked strings.Builder
		for spelling, at := known.find(rest); at >= 0; spelling, at = known.find(rest) {
			masked.WriteString(rest[:at] + Marker(strings.Contains(text(other), spelling), changed))
			rest = rest[at+len(spelling):]
		}
		if masked.Len() == 0 {
			return nil, fieldpath.Descend
		}
		return masked.String() + rest, fieldpath.Replace
	}
}
