package secrets

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// mask is a marker, and the part of a text that it stands for.
type mask struct {
	span
	marker string
}

var errNotInPlace = errors.New("a value is not where the parser has said")

// source finds the values of a document in its text, so that a mask leaves all other bytes as they are.
type source struct {
	text       string
	lineStarts []int
}

func newSource(text string) source {
	s := source{text: text, lineStarts: []int{0}}
	for i, r := range text {
		// These are the line ends that the parser counts.
		if r == '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029' || r == '\r' && !strings.HasPrefix(text[i:], "\r\n") {
			s.lineStarts = append(s.lineStarts, i+utf8.RuneLen(r))
		}
	}
	return s
}

// places returns where each byte of a scalar's value is written. Folding and indenting change only white space, so all other
// characters stand in the text in their order, some as escapes. The places of white space are left empty.
func (s source) places(node scalarNode) ([]span, error) {
	at := s.contentStart(node)
	places := make([]span, len(node.value))
	for i, wanted := range node.value {
		if unicode.IsSpace(wanted) {
			continue
		}
		r, width := s.character(at, node.style)
		for width > 0 && unicode.IsSpace(r) {
			at += width
			r, width = s.character(at, node.style)
		}
		if width == 0 || r != wanted {
			return nil, errNotInPlace
		}
		for j := range utf8.RuneLen(wanted) {
			places[i+j] = span{at, at + width}
		}
		at += width
	}
	return places, nil
}

// contentStart passes over a scalar's anchor and tag, and its opening quote or the header of its block.
func (s source) contentStart(node scalarNode) int {
	rest := s.text[s.lineStarts[min(node.line, len(s.lineStarts))-1]:]
	for range node.column - 1 {
		_, width := utf8.DecodeRuneInString(rest)
		rest = rest[width:]
	}
	for strings.HasPrefix(rest, "&") || strings.HasPrefix(rest, "!") {
		rest = strings.TrimLeftFunc(rest, func(r rune) bool { return !unicode.IsSpace(r) })
		rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
	}
	switch {
	case node.style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		rest = rest[min(1, len(rest)):]
	case node.style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		_, rest, _ = strings.Cut(rest, "\n")
	}
	return len(s.text) - len(rest)
}

// character returns the one that is written here, and how many bytes spell it.
func (s source) character(at int, style yaml.Style) (r rune, width int) {
	rest := s.text[at:]
	switch {
	case style&yaml.SingleQuotedStyle != 0 && strings.HasPrefix(rest, "''"):
		return '\'', 2
	case style&yaml.DoubleQuotedStyle == 0 || len(rest) < 2 || rest[0] != '\\':
		return utf8.DecodeRuneInString(rest)
	case strings.IndexByte("nrt \t\r\n", rest[1]) >= 0:
		return ' ', 2
	case rest[1] == '"' || rest[1] == '\\':
		return rune(rest[1]), 2
	}
	digits := map[byte]int{'x': 2, 'u': 4, 'U': 8}[rest[1]]
	width = min(2+digits, len(rest))
	var meant string
	_ = yaml.Unmarshal([]byte(`"`+rest[:width]+`"`), &meant) // What is no escape matches no character of the value.
	r, _ = utf8.DecodeRuneInString(meant)
	return r, width
}

// placed turns the masks of a scalar's value into those of the text. None may start or end with white space.
func (s source) placed(node scalarNode, masks []mask) ([]mask, error) {
	places, err := s.places(node)
	if err != nil {
		return nil, err
	}
	for i, m := range masks {
		masks[i].span = span{places[m.start].start, places[m.end-1].end}
	}
	return masks, nil
}

// comments returns the comments of a document, from their # to the end of their line.
func (s source) comments(d *document) ([]span, error) {
	inValue := map[int]bool{}
	for _, node := range d.scalars {
		if !strings.Contains(node.value, "#") {
			continue
		}
		places, err := s.places(node)
		if err != nil {
			return nil, err
		}
		for i, place := range places {
			if node.value[i] == '#' {
				inValue[place.start] = true
			}
		}
	}
	var found []span
	for at := len(SourceLine(s.text)); at < len(s.text); at++ {
		if s.text[at] == '#' && !inValue[at] {
			line, _, _ := strings.Cut(s.text[at:], "\n")
			found, at = append(found, span{at, at + len(line)}), at+len(line)
		}
	}
	return found, nil
}

// withMasks puts the markers into the text. Masks overlap where an alias repeats a value; a change then wins.
func withMasks(text string, masks []mask) string {
	slices.SortStableFunc(masks, func(a, b mask) int { return a.start - b.start })
	var spans []span
	var markers []string
	for _, m := range masks {
		last := len(spans) - 1
		if last < 0 || m.start >= spans[last].end {
			spans, markers = append(spans, m.span), append(markers, m.marker)
			continue
		}
		spans[last].end = max(spans[last].end, m.end)
		if m.marker != Unchanged {
			markers[last] = m.marker
		}
	}
	return replaced(text, spans, func(i int) string { return markers[i] })
}
