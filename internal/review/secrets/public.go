package secrets

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/helm-diff2/helm-diff2/internal/support/memo"
)

// publicText knows what anyone can read in the charts. To mask that would hide nothing, and would show the
// reader which word is the password.
type publicText struct {
	texts   func() [][]byte
	answers *memo.Map[string, bool]
}

func newPublicText(n notes) publicText {
	return publicText{texts: sync.OnceValue(n.publicTexts), answers: &memo.Map[string, bool]{}}
}

func (n notes) publicTexts() [][]byte {
	// The releases of a batch often share a chart, whose files are then the same bytes in memory.
	seen := map[*byte]bool{}
	texts := [][]byte{[]byte(strings.Join(n.names, "\n"))}
	for _, text := range n.public {
		if len(text) > 0 && !seen[&text[0]] {
			seen[&text[0]] = true
			texts = append(texts, text)
		}
	}
	for _, defaults := range n.defaults {
		texts = append(texts, defaults.text())
	}
	return texts
}

// shows reports whether a hit in the text is public. Base64 garbles no review, so it must stand in a chart as it is.
func (p publicText) shows(h hit, text string) bool {
	if h.encoded {
		return p.has(h.of(text))
	}
	return p.has(h.value)
}

func (p publicText) has(value string) bool {
	answer, _ := p.answers.Get(value, func() (bool, error) {
		wanted := []byte(strings.Trim(value, `"'`))
		contains := bytes.Contains
		if len(value) < shortestInChanges {
			contains = containsWord
		}
		return slices.ContainsFunc(p.texts(), func(text []byte) bool { return contains(text, wanted) }), nil
	})
	return answer
}

// containsWord is for short values, which a long text spells within its words by chance.
func containsWord(text, word []byte) bool {
	for from := 0; len(word) > 0; {
		i := bytes.Index(text[from:], word)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(word)
		if (start == 0 || !isAlphanumeric(text[start-1])) && (end == len(text) || !isAlphanumeric(text[end])) {
			return true
		}
		from = start + 1
	}
	return true
}
