package secrets

import (
	"maps"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Masker hides, in all the releases of a run, the values of their Secrets, what was decrypted for them, and whatever is
// a credential by its key or its form. It is not safe for concurrent use.
type Masker struct {
	keys    recognizer
	digests digests
	known   finder
	public  publicText
	// values holds every secret, and short those that are too short to be searched for.
	values, short map[string]bool
	// former holds, by the old text of a field, the parts whose place a secret takes.
	former map[string][]span

	// documents holds the texts of the changes, and found the secrets of each value, as most stand on both sides.
	documents map[string]*document
	found     map[string][]span
	settings  memo.Map[string, []span]
}

// NewMasker returns the masker for these releases. It takes the set of each, and any more that the run has.
func NewMasker(releases []plan.Release, sets ...*Set) *Masker {
	n := notesOf(sets...)
	m := &Masker{
		keys: newRecognizer(n.names), digests: newDigests(), public: newPublicText(n), documents: documentsOf(releases),
		values: map[string]bool{}, short: map[string]bool{}, former: map[string][]span{},
	}
	values := m.keys.secretsOf(n)
	if len(n.decrypted) > 0 {
		decrypted := map[string]bool{}
		for _, value := range n.decrypted {
			decrypted[strings.TrimSpace(value)] = true
		}
		for _, set := range sets {
			values = append(values, m.keys.formerlyDecrypted(notesOf(set), decrypted)...)
		}
	}
	for _, found := range iter.Map(slices.Collect(maps.Values(m.documents)), func(d **document) []string { return m.credentialsOf(*d) }) {
		values = append(values, found...)
	}
	m.learn(values)
	if former := m.findFormer(releases); len(former) > 0 {
		m.learn(append(values, former...))
	}
	return m
}

func (m *Masker) learn(values []string) {
	m.known, m.found = newFinder(values, shortestInChanges), map[string][]span{}
	for _, value := range values {
		m.values[value] = true
		if value = strings.TrimSpace(value); len(value) < shortestInChanges && !isSwitchOrNumber(value) {
			m.short[value] = true
		}
	}
}

// documentsOf leaves out the texts that are no YAML.
func documentsOf(releases []plan.Release) map[string]*document {
	var texts []string
	for _, release := range releases {
		for _, change := range release.Changes {
			if holdsSettings(change) {
				texts = append(texts, change.BeforeText, change.AfterText)
			}
		}
	}
	slices.Sort(texts)
	documents := map[string]*document{}
	for _, d := range iter.Map(slices.Compact(texts), func(text *string) *document { d, _ := parseDocument(*text); return d }) {
		if d != nil {
			documents[d.text] = d
		}
	}
	return documents
}

// A CRD only describes keys.
func holdsSettings(change plan.Change) bool { return change.Kind != "CustomResourceDefinition" }

// secretsOf returns the noted values, and the credentials within them: a Secret often holds a whole URL or file.
func (r recognizer) secretsOf(n notes) []string {
	values := slices.Concat(n.values, slices.DeleteFunc(slices.Clone(n.decrypted), isSwitchOrNumber))
	for _, value := range values {
		values = append(values, r.credentialsInText(value)...)
	}
	for _, tree := range n.chartValues {
		values = append(values, r.credentialsIn(tree)...)
	}
	return values
}

func (m *Masker) credentialsOf(d *document) []string {
	var found []string
	for _, s := range d.scalars {
		if s.isKey || NamesObject(s.path) {
			continue
		}
		for _, credential := range slices.Concat(m.keys.byPlace(d.tree, s.path, s.value), m.settingsIn(s.value)) {
			found = append(found, credential.of(s.value))
		}
	}
	return found
}

// findFormer returns the old values of the fields whose new values are secret. Nothing else tells that they were: a Secret
// that lookup reads has been rotated, or an encrypted file edited.
func (m *Masker) findFormer(releases []plan.Release) []string {
	var values []string
	for _, release := range releases {
		for _, change := range release.Changes {
			before, after := m.documents[change.BeforeText], m.documents[change.AfterText]
			if before == nil || after == nil || before.tree == nil {
				continue
			}
			for _, s := range after.scalars {
				if s.isKey || NamesObject(s.path) {
					continue
				}
				if old := after.counterpart(s, before); old != "" && old != s.value && !after.holdsBeside(s, old) {
					values = append(values, m.formerOf(old, s)...)
				}
			}
		}
	}
	return values
}

func (m *Masker) formerOf(old string, current scalarNode) []string {
	secrets := m.knownAt(current.path, current.value)
	// Where the old text has as many, each had a known secret in its place.
	if len(m.knownAt(current.path, old)) >= len(secrets) {
		return nil
	}
	var values []string
	for _, secret := range secrets {
		// What is a credential by its key is one in the old text too.
		isSetting := slices.ContainsFunc(m.settingsIn(current.value), func(s span) bool { return s.start <= secret.start && secret.end <= s.end })
		if isSetting || strings.Contains(old, secret.of(current.value)) {
			continue
		}
		for _, former := range formerIn(old, current.value, secret) {
			if value := former.of(old); m.isWorthHiding(value) {
				m.former[old], values = append(m.former[old], former), append(values, value)
			}
		}
	}
	return values
}

func (m *Masker) isWorthHiding(value string) bool {
	isVariable := strings.HasPrefix(value, "$(") || strings.HasPrefix(value, "${")
	return !isVariable && !isSwitchOrNumber(value) && !startsWithMarker(value) && !m.public.has(value)
}

// Release returns the release with its changes and messages masked. own is its set, if it has one.
func (m *Masker) Release(release plan.Release, own *Set) plan.Release {
	rules := m.rulesFor(release, notesOf(own))
	release.Changes, release.Findings = slices.Clone(release.Changes), slices.Clone(release.Findings)
	for i, change := range release.Changes {
		release.Changes[i] = rules.change(change)
	}
	for i, finding := range release.Findings {
		release.Findings[i].Message, release.Findings[i].Fix = m.message(finding.Message), m.message(finding.Fix)
	}
	release.Error, release.Why = m.message(release.Error), m.why(release.Why)
	return release
}

func (m *Masker) message(text string) string {
	spans := slices.Concat(m.knownIn(text), m.shortInMessage(text), m.keys.inMessage(text))
	return replaced(text, merged(spans), func(int) string { return Unchanged })
}

// knownAt returns the known secrets in a value, the short ones too.
func (m *Masker) knownAt(path fieldpath.Path, value string) []span {
	if takesKeyword(path) {
		return m.knownIn(value)
	}
	return merged(slices.Concat(m.knownIn(value), m.shortIn(value)))
}

func (m *Masker) knownIn(text string) []span {
	spans, searched := m.found[text]
	if searched {
		return spans
	}
	for _, h := range m.known.find(text) {
		if !m.public.shows(h, text) {
			spans = append(spans, h.span)
		}
	}
	m.found[text] = merged(spans)
	return m.found[text]
}

func (m *Masker) settingsIn(text string) []span {
	spans, _ := m.settings.Get(text, func() ([]span, error) { return m.keys.settings(text), nil })
	return spans
}
