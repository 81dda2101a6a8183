package secrets

import (
	"strings"
	"unicode"
)

// formerIn returns what stood in the old text of a field where a secret stands in the new one.
func formerIn(old, current string, secret span) []span {
	lineStart := strings.LastIndexByte(current[:secret.start], '\n') + 1
	lead := current[lineStart:secret.start]
	trail, _, _ := strings.Cut(current[secret.end:], "\n")
	isOneLine := !strings.Contains(strings.TrimSpace(old), "\n")
	if strings.TrimSpace(current) == secret.of(current) {
		return whole(old)
	}
	if strings.TrimSpace(lead) == "" && !isOneLine {
		return linesAfter(old, current, lineStart)
	}
	// The rest of the line may have changed too, so the word before the secret will do where the whole start is gone.
	for _, anchor := range []string{strings.TrimLeft(lead, " \t"), lastWord(lead)} {
		if found := afterAnchor(old, current, anchor, trail); len(found) > 0 {
			return found
		}
	}
	if isOneLine && !strings.Contains(current, strings.TrimSpace(old)) {
		return whole(old)
	}
	return nil
}

// afterAnchor returns what stands between the anchor and the trail, in the lines that the new text no longer has.
func afterAnchor(old, current, anchor, trail string) []span {
	var found []span
	start := 0
	for line := range strings.Lines(old) {
		at := strings.Index(line, anchor)
		startsWord := at == 0 || at > 0 && !inWord(line[at-1])
		if startsWord && !hasLine(current, line) {
			from := at + len(anchor)
			found = append(found, span{start + from, start + from + lengthBefore(line[from:], trail)})
		}
		start += len(line)
	}
	return trimmed(old, found)
}

// lengthBefore returns where the longest start of the trail begins in the text, or else its length.
func lengthBefore(text, trail string) int {
	const enough = 32
	for length := min(len(trail), enough); length > 0; length-- {
		if at := strings.Index(text, trail[:length]); at > 0 {
			return at
		}
	}
	return len(text)
}

// linesAfter is for a secret that starts a line: it returns the lines that have gone from after the one before it.
func linesAfter(old, current string, lineStart int) []span {
	before := strings.TrimSuffix(current[:lineStart], "\n")
	previous := before[strings.LastIndexByte(before, '\n')+1:]
	start := 0
	if lineStart > 0 {
		if start = strings.Index(old, previous+"\n"); start < 0 {
			return nil
		}
		start += len(previous) + 1
	}
	end := start
	for line := range strings.Lines(old[start:]) {
		if hasLine(current, line) {
			break
		}
		end += len(line)
	}
	return trimmed(old, []span{{start, end}})
}

func hasLine(text, line string) bool {
	return strings.Contains("\n"+text+"\n", "\n"+strings.TrimSuffix(line, "\n")+"\n")
}

// lastWord returns the text from its last word on.
func lastWord(text string) string {
	end := strings.LastIndexFunc(text, unicode.IsLetter) + 1
	for end > 0 && inWord(text[end-1]) {
		end--
	}
	return text[end:]
}
