package secrets

import (
	"bytes"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/memo"
)

// publicText knows what anyone can read in the charts. To mask that would hide nothing, and would show the
// reader which word is the password.
type publicText struct {
	texts   [][]byte
	answers *memo.Map[string, bool]
}

func newPublicText(n notes) publicText {
	// The releases of a batch often share a chart, whose files are then the same bytes in memory.
	seen := map[*byte]bool{}
	texts := [][]byte{[]byte(strings.Join(n.names, "\n"))}
	for _, text := range n.public {
		if len(text) > 0 && !seen[&text[0]] {
			seen[&text[0]] = true
			texts = append(texts, text)
		}
	}
	return publicText{texts: texts, answers: &memo.Map[string, bool]{}}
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
		return slices.ContainsFunc(p.texts, func(text []byte) bool { return bytes.Contains(text, wanted) }), nil
	})
	return answer
}
