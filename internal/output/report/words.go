package report

import (
	"strings"
	"unicode"

	"github.com/helm-diff2/helm-diff2/diff"
)

// Longer lines are marked whole.
const maxWordLine = 2000

// span is a piece of a line, made printable.
type span struct {
	Text    string
	Changed bool
}

// changedWords splits each removed line that has a like added line, and that line, into spans. The
// result is by position.
func changedWords(lines []diff.Line) map[int][]span {
	marked := map[int][]span{}
	var removed []int
	for i, line := range lines {
		switch line.Op {
		case diff.Same:
			removed = nil
		case diff.Removed:
			removed = append(removed, i)
		default:
			// Lines may have been taken out as well, so look a few ahead.
			for skipped, j := range removed[:min(len(removed), 3)] {
				if before, after := compareWords(lines[j].Text, line.Text); before != nil {
					marked[j], marked[i], removed = before, after, removed[skipped+1:]
					break
				}
			}
		}
	}
	return marked
}

// compareWords returns nil for lines that have too little in common to be read as one that changed.
func compareWords(a, b string) (before, after []span) {
	if len(a) > maxWordLine || len(b) > maxWordLine {
		return nil, nil
	}
	add := func(spans []span, text string, changed bool) []span {
		if last := len(spans) - 1; last >= 0 && spans[last].Changed == changed {
			spans[last].Text += text
			return spans
		}
		return append(spans, span{Text: text, Changed: changed})
	}
	common := 0
	for _, word := range diff.Lines(wordPerLine(a), wordPerLine(b)) {
		if word.Op == diff.Same {
			common += len(strings.Trim(word.Text, " :"))
		}
		if word.Op != diff.Added {
			before = add(before, word.Text, word.Op != diff.Same)
		}
		if word.Op != diff.Removed {
			after = add(after, word.Text, word.Op != diff.Same)
		}
	}
	keyA, _, keyed := strings.Cut(a, ": ")
	if keyB, _, _ := strings.Cut(b, ": "); (!keyed || keyA != keyB) && 2*common <= min(len(strings.TrimSpace(a)), len(strings.TrimSpace(b))) {
		return nil, nil
	}
	return before, after
}

func wordPerLine(text string) string {
	var words strings.Builder
	previous := rune(0)
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for i, r := range oneLine(text) {
		if i > 0 && (!inWord(r) || !inWord(previous)) && (r != ' ' || previous != ' ') {
			words.WriteByte('\n')
		}
		words.WriteRune(r)
		previous = r
	}
	return words.String()
}
