package secrets

import (
	"bytes"
	"slices"
	"strings"
)

// publicText knows what anyone can read in the charts. To mask that would hide nothing, and would show the
// reader which word is the password.
type publicText struct {
	texts   [][]byte
	answers map[string]bool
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
	return publicText{texts: texts, answers: map[string]bool{}}
}

func (p publicText) has(value string) bool {
	answer, asked := p.answers[value]
	if !asked {
		wanted := []byte(strings.Trim(value, `"'`))
		answer = slices.ContainsFunc(p.texts, func(text []byte) bool { return bytes.Contains(text, wanted) })
		p.answers[value] = answer
	}
	return answer
}
