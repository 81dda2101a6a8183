package secrets

import (
	"encoding/hex"
	"html"
	"strconv"
	"strings"
)

// unescaped returns what is left of a text that URLs, JSON, YAML, HTML and shells spell alike: their escapes are
// undone, and quotes, backslashes, spacing and the + that stands for a space are dropped. origins tells for each
// byte of it where in the text it came from.
func unescaped(text string) (bare string, origins func() []span) {
	kept := make([]byte, 0, len(text))
	eachUnescaped(text, func(c byte, _ span) { kept = append(kept, c) })
	return string(kept), func() []span {
		places := make([]span, 0, len(kept))
		eachUnescaped(text, func(_ byte, place span) { places = append(places, place) })
		return places
	}
}

func eachUnescaped(text string, keep func(c byte, place span)) {
	for i := 0; i < len(text); {
		meant, width := text[i:i+1], 1
		switch text[i] {
		case '%':
			meant, width = percentEscape(text[i:])
		case '\\':
			meant, width = backslashEscape(text[i:])
		case '&':
			meant, width = entity(text[i:])
		}
		for j := range len(meant) {
			switch meant[j] {
			case ' ', '\t', '\r', '\n', '"', '\'', '\\', '+':
			default:
				keep(meant[j], span{i, i + width})
			}
		}
		i += width
	}
}

func percentEscape(text string) (meant string, width int) {
	meant, width = "%", 1
	// Each further round of escaping spells the % as %25.
	for meant == "%" && width+2 <= len(text) {
		decoded, err := hex.DecodeString(text[width : width+2])
		if err != nil {
			break
		}
		meant, width = string(decoded), width+2
	}
	return meant, width
}

func backslashEscape(text string) (meant string, width int) {
	// Each further round of escaping doubles the backslashes.
	last := len(text) - len(strings.TrimLeft(text, `\`)) - 1
	code, multibyte, rest, err := strconv.UnquoteChar(text[last:], '"')
	switch {
	case err != nil:
		return "", last + 1
	case multibyte:
		return string(code), len(text) - len(rest)
	}
	return string([]byte{byte(code)}), len(text) - len(rest)
}

func entity(text string) (meant string, width int) {
	const longest = len("&#x0027;")
	end := strings.IndexByte(text[:min(len(text), longest)], ';') + 1
	if meant = html.UnescapeString(text[:end]); meant == text[:end] {
		return "&", 1
	}
	return meant, end
}
