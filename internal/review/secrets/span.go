package secrets

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// span is a part of a text, in bytes.
type span struct{ start, end int }

func (s span) of(text string) string { return text[s.start:s.end] }

// groups returns what the groups of a pattern match.
func groups(pattern *regexp.Regexp, text string) []span {
	var found []span
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		for group := range slices.Chunk(match[2:], 2) {
			if group[0] >= 0 {
				found = append(found, span{group[0], group[1]})
			}
		}
	}
	return found
}

// merged sorts the spans, and joins those that overlap or touch.
func merged(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var joined []span
	for _, s := range spans {
		if last := len(joined) - 1; last >= 0 && s.start <= joined[last].end {
			joined[last].end = max(joined[last].end, s.end)
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

// trimmed returns the spans without the white space at their ends, and none that is then empty.
func trimmed(text string, spans []span) []span {
	var kept []span
	for _, s := range spans {
		s.start = s.end - len(strings.TrimLeftFunc(s.of(text), unicode.IsSpace))
		s.end = s.start + len(strings.TrimRightFunc(s.of(text), unicode.IsSpace))
		if s.start < s.end {
			kept = append(kept, s)
		}
	}
	return kept
}

func whole(text string) []span { return trimmed(text, []span{{0, len(text)}}) }

func shifted(spans []span, by int) []span {
	for i, s := range spans {
		spans[i] = span{s.start + by, s.end + by}
	}
	return spans
}

// replaced puts a marker in the place of each of the merged spans.
func replaced(text string, spans []span, marker func(position int) string) string {
	var result strings.Builder
	done := 0
	for i, s := range spans {
		result.WriteString(text[done:s.start] + marker(i))
		done = s.end
	}
	return result.String() + text[done:]
}
