package secrets

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// releaseMasker masks the changes of one release.
type releaseMasker struct {
	*Masker
	// hasSecrets says that a digest may be one of a secret. isGiven tells those that the user has written, and the chart has not made.
	hasSecrets func() bool
	isGiven    func(value string) bool
}

func (m *Masker) rulesFor(release plan.Release, own notes) releaseMasker {
	given := sync.OnceValue(func() map[string]bool {
		values := map[string]bool{}
		for _, tree := range own.chartValues {
			eachScalar(tree, func(_ fieldpath.Path, written string) { values[written] = true })
		}
		return values
	})
	hasSecrets := sync.OnceValue(func() bool {
		if slices.ContainsFunc(m.keys.secretsOf(own), func(value string) bool { return value != "" }) {
			return true
		}
		for value := range given() {
			if len(m.knownAt(fieldpath.Path{{}}, value)) > 0 {
				return true
			}
		}
		return slices.ContainsFunc(release.Changes, func(c plan.Change) bool {
			return c.Kind == "Secret" || m.holdsSecret(m.documents[c.BeforeText]) || m.holdsSecret(m.documents[c.AfterText])
		})
	})
	return releaseMasker{Masker: m, hasSecrets: hasSecrets, isGiven: func(value string) bool { return given()[value] }}
}

// holdsSecret counts a marker too, which --mask has left.
func (m *Masker) holdsSecret(d *document) bool {
	return d != nil && (len(m.credentialsOf(d)) > 0 || slices.ContainsFunc(d.scalars, func(s scalarNode) bool {
		return !s.isKey && (oneOf(s.value, Unchanged+" "+Old+" "+New) || len(m.knownIn(s.value)) > 0)
	}))
}

func (r releaseMasker) change(c plan.Change) plan.Change {
	// A CRD may have megabytes, so it is parsed only if it spells a secret.
	if !holdsSettings(c) && !r.spellsKnown(c.BeforeText) && !r.spellsKnown(c.AfterText) {
		return c
	}
	masked, err := r.inPlace(c)
	if err == nil {
		return masked
	}
	// What --suppress-output-line-regex has left of a saved text need not be YAML.
	normal := c
	normal.BeforeText, normal.AfterText = inNormalForm(c.BeforeText, c.Before), inNormalForm(c.AfterText, c.After)
	masked, err = r.inPlace(normal)
	switch lostText := (normal.BeforeText == "") != (c.BeforeText == "") || (normal.AfterText == "") != (c.AfterText == ""); {
	case err != nil || lostText:
		c.Before, c.After, c.BeforeText, c.AfterText, c.Suppressed = nil, nil, "", "", true
	case masked.BeforeText != normal.BeforeText || masked.AfterText != normal.AfterText || len(r.secretsIn(c.BeforeText+"\n"+c.AfterText)) > 0:
		return masked
	}
	return c
}

func (m *Masker) spellsKnown(text string) bool {
	return slices.ContainsFunc(m.known.exact.find(text), func(h hit) bool { return !m.public.shows(h, text) })
}

func inNormalForm(text string, fields map[string]any) string {
	if fields == nil {
		fields, _ = decoded(text)
	}
	if fields == nil {
		return ""
	}
	return SourceLine(text) + manifest.Format(fields)
}

// decoded reads YAML as Kubernetes' clients do.
func decoded(text string) (fields map[string]any, err error) {
	data, err := yaml.YAMLToJSON([]byte(text + "\n"))
	if err != nil {
		return nil, err
	}
	err = kjson.Unmarshal(data, &fields)
	return fields, err
}

// inPlace masks the texts of a change, and decodes its fields from them anew, so that the two cannot differ.
func (r releaseMasker) inPlace(c plan.Change) (plan.Change, error) {
	before, beforeErr := r.document(c.BeforeText)
	after, afterErr := r.document(c.AfterText)
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return c, err
	}
	mask := func(own, other *document, changed string, fields map[string]any) (string, map[string]any, error) {
		text, err := sideMasker{releaseMasker: r, own: own, other: other, changed: changed, byKey: holdsSettings(c)}.masked()
		if err == nil && text != own.text && fields != nil {
			fields, err = decoded(text)
		}
		return text, fields, err
	}
	c.BeforeText, c.Before, beforeErr = mask(before, after, Old, c.Before)
	c.AfterText, c.After, afterErr = mask(after, before, New, c.After)
	return c, cmp.Or(beforeErr, afterErr)
}

func (m *Masker) document(text string) (*document, error) {
	if d := m.documents[text]; d != nil {
		return d, nil
	}
	return parseDocument(text)
}

// secretsIn returns those of a text that has no key of its own.
func (m *Masker) secretsIn(text string) []span {
	return merged(slices.Concat(m.knownIn(text), m.settingsIn(text)))
}

// sideMasker masks one side of a change.
type sideMasker struct {
	releaseMasker
	own, other *document
	changed    string
	byKey      bool
}

func (s sideMasker) masked() (string, error) {
	text := newSource(s.own.text)
	var all []mask
	for _, node := range s.own.scalars {
		masks := s.masksOf(node)
		if len(masks) == 0 {
			continue
		}
		masks, err := text.placed(node, masks)
		if err != nil {
			return "", err
		}
		all = append(all, masks...)
	}
	inComments, err := s.inComments(text, all)
	return withMasks(s.own.text, append(all, inComments...)), err
}

// masksOf pairs the secrets of a field's two texts by position if it can, so that two that swap places show as changed.
func (s sideMasker) masksOf(node scalarNode) []mask {
	spans := s.secretsAt(s.own, node)
	if len(spans) == 0 {
		return nil
	}
	twin := node
	twin.value = s.own.counterpart(node, s.other)
	others := spans
	if twin.value != node.value {
		others = s.secretsAt(s.other, twin)
	}
	masks := make([]mask, len(spans))
	for i, secret := range spans {
		candidates := others
		if len(others) == len(spans) {
			candidates = others[i : i+1]
		}
		stays := slices.ContainsFunc(candidates, func(o span) bool { return o.of(twin.value) == secret.of(node.value) })
		masks[i] = mask{span: secret, marker: Marker(stays, s.changed)}
	}
	return masks
}

func (s sideMasker) secretsAt(d *document, node scalarNode) []span {
	value := node.value
	switch {
	case value == "" || NamesObject(node.path):
		return nil
	case node.isBinary && len(s.knownIn(strings.Join(strings.Fields(value), ""))) > 0:
		return whole(value)
	case node.isKey && !strings.ContainsAny(value, "0123456789"):
		// A secret that is a plain word may be the name of a field by chance.
		return nil
	case node.isKey || !s.byKey:
		return trimmed(value, s.knownIn(value))
	case s.digests.isDigestAt(d.tree, node.path, value) && s.hasSecrets() && !s.isGiven(value) && !s.public.has(value):
		return whole(value)
	}
	// The other side's list may be shorter, or have another argument here.
	byPlace := slices.DeleteFunc(s.keys.byPlace(d.tree, node.path, value), func(s span) bool { return s.end > len(value) })
	return trimmed(value, merged(slices.Concat(byPlace, s.knownAt(node.path, value), s.settingsIn(value), s.former[value])))
}

func (s sideMasker) inComments(text source, inValues []mask) ([]mask, error) {
	if !strings.Contains(strings.TrimPrefix(text.text, SourceLine(text.text)), "#") {
		return nil, nil
	}
	comments, err := text.comments(s.own)
	var masks []mask
	for _, comment := range comments {
		written := comment.of(text.text)
		found := append(s.secretsIn(written), s.shortIn(written)...)
		// People note the password before it beside a password.
		lineStart := strings.LastIndexByte(text.text[:comment.start], '\n')
		if slices.ContainsFunc(inValues, func(m mask) bool { return lineStart < m.end && m.end <= comment.start }) {
			for _, word := range fields(written, "# \t\r") {
				if value := word.of(written); s.keys.looksRandom(value) || s.values[value] && !isSwitchOrNumber(value) {
					found = append(found, word)
				}
			}
		}
		for _, secret := range trimmed(written, merged(found)) {
			stays := strings.Contains(s.other.text, written)
			masks = append(masks, mask{span: shifted([]span{secret}, comment.start)[0], marker: Marker(stays, s.changed)})
		}
	}
	return masks, err
}
