package expect

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// shape is what all renders of a field have in common, line by line.
type shape []lineShape

// lineShape is the steady pieces of a line. Any text may stand between two of them.
type lineShape struct {
	pieces []string
	// isGap stands for any number of lines, where the renders differ in that.
	isGap bool
}

// steadyTextFits holds the reviewed text of a field against all that is the same in its renders. A partial text may lack lines.
func steadyTextFits(m markers, reviewed string, renders []string, partial bool) bool {
	// A render that lacks the field tells nothing of its text.
	renders = slices.DeleteFunc(slices.Clone(renders), func(text string) bool { return text == "" })
	// A Secret shows only its size, which may be a matter of chance too.
	if len(renders) == 0 || m.sized.MatchString(reviewed) || !allEqual(renders) && isShuffled(append(slices.Clip(renders), reviewed)) {
		return true
	}
	lines := make([][]string, len(renders))
	for i, render := range renders {
		lines[i] = linesOf(m, render)
	}
	return shapeOf(lines).fits(m, linesOf(m, reviewed), partial)
}

// linesOf makes one word of each block of PEM, as generated certificates differ in length and share lines by chance.
func linesOf(m markers, text string) []string {
	text = m.block.ReplaceAllStringFunc(strings.TrimPrefix(text, `"`), func(block string) string {
		if marker := m.any.FindString(block); marker != "" {
			return marker
		}
		return publicDigest(block)
	})
	// JSON has replaced each byte that is no UTF-8.
	return strings.Split(string([]rune(text)), "\n")
}

// wordsOf splits a text into words and the single characters between them.
func wordsOf(text string) (words []string) {
	const wordCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	for text != "" {
		_, character := utf8.DecodeRuneInString(text)
		length := max(character, len(text)-len(strings.TrimLeft(text, wordCharacters)))
		words, text = append(words, text[:length]), text[length:]
	}
	return words
}

// isShuffled reports whether the texts hold the same words, as they do where only the order of a map's keys is random.
func isShuffled(texts []string) bool {
	sorted := func(text string) []string { return slices.Sorted(slices.Values(wordsOf(text))) }
	first := sorted(texts[0])
	return !slices.ContainsFunc(texts[1:], func(text string) bool { return !slices.Equal(sorted(text), first) })
}

func shapeOf(renders [][]string) (s shape) {
	if !sameLength(renders) {
		start, end := sharedEnds(renders)
		for _, line := range slices.Concat(start, end) {
			s = append(s, lineShape{pieces: []string{line}})
		}
		return slices.Insert(s, len(start), lineShape{isGap: true})
	}
	for i := range renders[0] {
		s = append(s, lineShape{pieces: steadyPieces(column(renders, i))})
	}
	return s
}

func steadyPieces(lines []string) []string {
	if allEqual(lines) {
		return lines[:1]
	}
	words := make([][]string, len(lines))
	for i, line := range lines {
		words[i] = wordsOf(line)
	}
	pieces := []string{""}
	if sameLength(words) {
		for i, word := range words[0] {
			// No later render is sure to fall into the other half of a day.
			if allEqual(column(words, i)) && word != "AM" && word != "PM" {
				pieces[len(pieces)-1] += word
			} else {
				pieces = append(pieces, "")
			}
		}
	} else {
		start, end := sharedEnds(words)
		pieces = []string{strings.Join(start, ""), strings.Join(end, "")}
	}
	for i := 1; i < len(pieces); i++ {
		// The padding of base64 varies with the length of what it encodes.
		pieces[i] = strings.TrimLeft(pieces[i], "=")
	}
	return pieces
}

func sameLength(lists [][]string) bool {
	return !slices.ContainsFunc(lists, func(list []string) bool { return len(list) != len(lists[0]) })
}

func allEqual(texts []string) bool { return len(slices.Compact(slices.Clone(texts))) == 1 }

// column counts from the end if the position is negative.
func column(lists [][]string, position int) []string {
	texts := make([]string, len(lists))
	for i, list := range lists {
		texts[i] = list[(position+len(list))%len(list)]
	}
	return texts
}

// sharedEnds returns what all lists start with, and what they end with after that.
func sharedEnds(lists [][]string) (start, end []string) {
	shortest := slices.MinFunc(lists, func(a, b []string) int { return len(a) - len(b) })
	first, last := 0, 0
	for first < len(shortest) && allEqual(column(lists, first)) {
		first++
	}
	for first+last < len(shortest) && allEqual(column(lists, -last-1)) {
		last++
	}
	return shortest[:first], shortest[len(shortest)-last:]
}

// fits follows all ways in which the lines can be laid on the shape at once.
func (s shape) fits(m markers, lines []string, partial bool) bool {
	// reached marks the places in the shape at which the next line may start.
	reached := make([]bool, len(s)+1)
	reached[0] = true
	passOver := func() {
		for i, l := range s {
			reached[i+1] = reached[i+1] || reached[i] && (partial || l.isGap)
		}
	}
	for _, line := range lines {
		passOver()
		next, shown := make([]bool, len(s)+1), m.any.Split(line, -1)
		for i, l := range s {
			switch {
			case !reached[i]:
			case l.isGap:
				next[i] = true
			default:
				next[i+1] = next[i+1] || overlap(shown, l.pieces)
				// A mask may stand for many lines.
				masksLines := len(shown) > 1 && len(lines) < len(s) && overlap([]string{shown[0], ""}, l.pieces)
				for last := i + 1; masksLines && last < min(len(s), i+1+len(s)-len(lines)); last++ {
					next[last+1] = next[last+1] || s[last].isGap || overlap([]string{"", shown[len(shown)-1]}, s[last].pieces)
				}
			}
		}
		reached = next
	}
	passOver()
	return reached[len(s)]
}

// overlap reports whether one text can have the pieces of both, with any text between two pieces.
func overlap(a, b []string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	switch {
	case len(b) == 1:
		return a[0] == b[0]
	case len(a) == 1:
		return hasPieces(a[0], b)
	}
	aEnd, bEnd := a[len(a)-1], b[len(b)-1]
	startsFit := strings.HasPrefix(a[0], b[0]) || strings.HasPrefix(b[0], a[0])
	return startsFit && (strings.HasSuffix(aEnd, bEnd) || strings.HasSuffix(bEnd, aEnd))
}

// hasPieces reports whether a text starts with the first of several pieces, ends with the last, and has the others in their order.
func hasPieces(text string, pieces []string) bool {
	rest, fits := strings.CutPrefix(text, pieces[0])
	for _, piece := range pieces[1 : len(pieces)-1] {
		var found bool
		_, rest, found = strings.Cut(rest, piece)
		fits = fits && found
	}
	return fits && strings.HasSuffix(rest, pieces[len(pieces)-1])
}
