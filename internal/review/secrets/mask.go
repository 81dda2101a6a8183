package secrets

import (
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// A shorter value would match ordinary words, such as "admin", so only its key gives it away.
const shortestInChanges = 8

// Masker hides, in all the releases of a run, the values of their Secrets and whatever is a credential by its key.
// It is not safe for concurrent use.
type Masker struct {
	keys   recognizer
	known  finder
	public publicText
	// values also has those that are too short to be searched for.
	values map[string]bool
	// found holds the secrets of each text that was searched, as most texts stand on both sides.
	found map[string][]span
}

// NewMasker returns the masker for these releases, whose changes must have their Before and After.
func NewMasker(releases []plan.Release, sets ...*Set) *Masker {
	n := notesOf(sets...)
	keys := newRecognizer(n.names)
	values := keys.secretsOf(n)
	for _, release := range releases {
		for _, change := range release.Changes {
			if holdsSettings(change) {
				values = append(append(values, keys.credentialsIn(change.Before)...), keys.credentialsIn(change.After)...)
			}
		}
	}
	m := &Masker{keys: keys, known: newFinder(values, shortestInChanges), public: newPublicText(n), values: map[string]bool{}, found: map[string][]span{}}
	for _, value := range values {
		m.values[value] = true
	}
	return m
}

// secretsOf returns the noted values, and the credentials within them: a Secret often holds a whole URL or file.
func (r recognizer) secretsOf(n notes) []string {
	values := slices.Clone(n.values)
	for _, value := range n.values {
		values = append(values, r.credentialsInText(value)...)
	}
	for _, tree := range n.chartValues {
		values = append(values, r.credentialsIn(tree)...)
	}
	return values
}

// A CRD only describes keys.
func holdsSettings(change plan.Change) bool { return change.Kind != "CustomResourceDefinition" }

// Release returns the release with its changes and messages masked.
func (m *Masker) Release(release plan.Release) plan.Release {
	release.Changes, release.Findings = slices.Clone(release.Changes), slices.Clone(release.Findings)
	for i, change := range release.Changes {
		release.Changes[i] = m.change(change)
	}
	for i, finding := range release.Findings {
		release.Findings[i].Message, release.Findings[i].Fix = m.message(finding.Message), m.message(finding.Fix)
	}
	release.Error, release.Why = m.message(release.Error), m.why(release.Why)
	return release
}

func (m *Masker) message(text string) string {
	return replaced(text, m.knownIn(text), func(int) string { return Unchanged })
}

func (m *Masker) change(c plan.Change) plan.Change {
	search := m.knownIn
	if holdsSettings(c) {
		search = m.secretsIn
	}
	mask := func(fields, other map[string]any, changed string) (map[string]any, bool) {
		return sideMasker{keys: m.keys, search: search, byKey: holdsSettings(c), fields: fields, other: other, changed: changed}.masked()
	}
	before, beforeMasked := mask(c.Before, c.After, Old)
	after, afterMasked := mask(c.After, c.Before, New)
	// A value may also stand in a comment, which the rewritten text no longer has.
	needsRewriting := beforeMasked || afterMasked || inComment(c.BeforeText, search) || inComment(c.AfterText, search)
	if !needsRewriting {
		return c
	}
	if before != nil {
		c.Before, c.BeforeText = before, SourceLine(c.BeforeText)+manifest.Format(before)
	}
	if after != nil {
		c.After, c.AfterText = after, SourceLine(c.AfterText)+manifest.Format(after)
	}
	return c
}

func (m *Masker) knownIn(text string) []span {
	var spans []span
	for _, h := range m.known.find(text) {
		if !m.public.shows(h, text) {
			spans = append(spans, h.span)
		}
	}
	return merged(spans)
}

func (m *Masker) secretsIn(text string) []span {
	spans, searched := m.found[text]
	if !searched {
		spans = merged(append(m.knownIn(text), m.keys.settings(text)...))
		m.found[text] = spans
	}
	return spans
}

func inComment(text string, search func(string) []span) bool {
	for line := range strings.Lines(strings.TrimPrefix(text, SourceLine(text))) {
		if _, comment, found := strings.Cut(line, "#"); found && len(search(comment)) > 0 {
			return true
		}
	}
	return false
}

// sideMasker masks one side of a change.
type sideMasker struct {
	keys          recognizer
	search        func(text string) []span
	byKey         bool
	fields, other map[string]any
	changed       string
}

func (s sideMasker) masked() (map[string]any, bool) {
	return fieldpath.Rewrite(s.fields, s.other, func(path fieldpath.Path, value, other any) (any, fieldpath.Edit) {
		written, isScalar := scalar(value)
		if !isScalar || NamesObject(path) {
			return nil, fieldpath.Descend
		}
		if s.byKey && s.keys.isCredentialAt(s.fields, path, written) {
			return Marker(written == s.counterpart(path, value, other), s.changed), fieldpath.Replace
		}
		spans := s.search(written)
		if len(spans) == 0 {
			return nil, fieldpath.Descend
		}
		return s.marked(written, spans, s.counterpart(path, value, other)), fieldpath.Replace
	})
}

// counterpart returns the text of the same field on the other side. An argument has only moved if its list has
// grown or shrunk and still holds it.
func (s sideMasker) counterpart(path fieldpath.Path, value, other any) string {
	if above := path[:len(path)-1]; path[len(path)-1].InList {
		list, _ := above.Get(s.fields).([]any)
		otherList, _ := above.Get(s.other).([]any)
		if len(list) != len(otherList) && slices.Contains(otherList, value) {
			other = value
		}
	}
	written, _ := scalar(other)
	return written
}

// marked pairs the secrets of two texts by position if it can, so that two that swap places show as changed.
func (s sideMasker) marked(text string, spans []span, other string) string {
	others := s.search(other)
	return replaced(text, spans, func(i int) string {
		candidates := others
		if len(others) == len(spans) {
			candidates = others[i : i+1]
		}
		return Marker(slices.ContainsFunc(candidates, func(o span) bool { return o.of(other) == spans[i].of(text) }), s.changed)
	})
}
