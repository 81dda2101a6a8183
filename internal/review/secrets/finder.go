package secrets

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// finder finds known values in a text, however they are escaped, indented or encoded.
type finder struct {
	shortest int
	// exact holds the values in their commonest spellings, and bare those with punctuation as unescaped leaves them.
	exact, bare *index
}

// hit is a place where a value stands. For one in base64, it is all of the encoded text.
type hit struct {
	span
	value   string
	encoded bool
}

func newFinder(values []string, shortest int) finder {
	f := finder{shortest: shortest, exact: &index{}, bare: &index{}}
	seen := map[string]bool{}
	for _, value := range values {
		value = strings.TrimSpace(value)
		if len(value) < shortest || seen[value] {
			continue
		}
		seen[value] = true
		f.exact.add(value, value)
		// No encoding changes a word, and without its spaces other text might spell one.
		if !strings.ContainsFunc(value, func(r rune) bool { return r > 127 || !inWord(byte(r)) }) {
			continue
		}
		// These also cover a quote or a + at either end, which a bare value has lost.
		inJSON, _ := json.Marshal(value)
		for _, quoted := range []string{strconv.Quote(value), string(inJSON)} {
			f.exact.add(quoted[1:len(quoted)-1], value)
		}
		f.exact.add(url.QueryEscape(value), value)
		if bare, _ := unescaped(value); len(bare) >= max(shortest-2, prefixSize) {
			f.bare.add(bare, value)
		}
	}
	return f
}

func isAlphanumeric(c byte) bool { return isLower(c) || isUpper(c) || '0' <= c && c <= '9' }

func inWord(c byte) bool { return isAlphanumeric(c) || strings.IndexByte("-_.", c) >= 0 }

func (f finder) find(text string) []hit {
	// Docker's configuration is JSON with base64 in it, and is itself kept in base64.
	const layers = 2
	if f.exact.spellings == nil {
		return nil
	}
	return f.findEncoded(text, layers)
}

func (f finder) findEncoded(text string, layers int) []hit {
	if len(text) < f.shortest {
		return nil
	}
	hits := slices.Concat(f.exact.find(text), f.findEscaped(text))
	if layers == 0 {
		return hits
	}
	for _, run := range base64Runs(text, f.shortest*4/3) {
		encoded := strings.ReplaceAll(strings.ReplaceAll(strings.TrimRight(run.of(text), "="), "-", "+"), "_", "/")
		// Other letters may stand before it, so each of a group's four may be its first.
		for skipped := range 4 {
			// An odd last letter is an error, but all before it is decoded.
			decoded, _ := base64.RawStdEncoding.DecodeString(encoded[skipped:])
			for _, inner := range f.findEncoded(string(decoded), layers-1) {
				hits = append(hits, hit{span: run, value: inner.value, encoded: true})
			}
		}
	}
	return hits
}

func (f finder) findEscaped(text string) []hit {
	if f.bare.spellings == nil {
		return nil
	}
	bare, origins := unescaped(text)
	hits := f.bare.find(bare)
	if len(hits) == 0 {
		return nil
	}
	places := origins()
	for i, h := range hits {
		hits[i].span = span{places[h.start].start, places[h.end-1].end}
	}
	return hits
}

// base64Runs returns the stretches of at least this many letters of base64, with their padding.
func base64Runs(text string, shortest int) []span {
	var runs []span
	for start := 0; start < len(text); start++ {
		end := start
		for end < len(text) && (isAlphanumeric(text[end]) || strings.IndexByte("+/-_", text[end]) >= 0) {
			end++
		}
		if end-start >= shortest {
			padding := len(text[end:]) - len(strings.TrimLeft(text[end:], "="))
			runs = append(runs, span{start, end + padding})
		}
		start = end
	}
	return runs
}

const prefixSize = 4

// index holds spellings by their first bytes, so that a text is read once however many there are.
type index struct {
	spellings map[string][]spelling
	// starts rules out most positions sooner than the map can.
	starts [256][256]bool
}

type spelling struct{ text, value string }

func (x *index) add(text, value string) {
	if x.spellings == nil {
		x.spellings = map[string][]spelling{}
	}
	x.spellings[text[:prefixSize]] = append(x.spellings[text[:prefixSize]], spelling{text: text, value: value})
	x.starts[text[0]][text[1]] = true
}

func (x *index) find(text string) []hit {
	var hits []hit
	for i := 0; i+prefixSize <= len(text); i++ {
		if !x.starts[text[i]][text[i+1]] {
			continue
		}
		for _, s := range x.spellings[text[i:i+prefixSize]] {
			if strings.HasPrefix(text[i:], s.text) {
				hits = append(hits, hit{span: span{i, i + len(s.text)}, value: s.value})
			}
		}
	}
	return hits
}
