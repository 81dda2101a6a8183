package report

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
)

// Text from a chart reaches Markdown only through this file. Nothing is interpreted inside code, and
// neither GitHub nor GitLab makes mentions or links there.

const maxInline = 200

// clip shortens text to about so many bytes, between characters.
func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "") + "…"
}

// backticks returns a run that is longer than any in the text.
func backticks(text string, atLeast int) string {
	run := strings.Repeat("`", atLeast)
	for strings.Contains(text, run) {
		run += "`"
	}
	return run
}

// code is text within a line.
func code(text string) string {
	text = cmp.Or(oneLine(clip(text, maxInline)), " ")
	fence := backticks(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// cell is code in a table, where a pipe ends the cell even inside backticks.
func cell(text string) string {
	if strings.Contains(text, "|") {
		return codeTag(text)
	}
	return code(text)
}

// codeTag is code as HTML, with everything that Markdown could read as markup written as a number.
func codeTag(text string) string {
	var escaped strings.Builder
	// Without its colon, and without the dot after www, no address becomes a link.
	text = oneLine(clip(text, maxInline))
	for i, r := range text {
		if strings.ContainsRune("!\"#$%&'*+:;<=>@[\\]^_`{|}~", r) || r == '.' && strings.HasSuffix(text[:i], "www") {
			fmt.Fprintf(&escaped, "&#%d;", r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return "<code>" + escaped.String() + "</code>"
}

// prose is a message. Plain words stay as they are, and each run of other words becomes code.
func prose(message string) string {
	var parts, run []string
	flush := func() {
		if text := strings.Join(run, " "); text != "" {
			bare := strings.TrimSuffix(strings.TrimRight(text, ".,:;"), "?)")
			parts, run = append(parts, code(cmp.Or(bare, text))+text[len(cmp.Or(bare, text)):]), nil
		}
	}
	for word := range strings.FieldsSeq(clip(message, 1000)) {
		letters := strings.TrimRight(strings.TrimPrefix(word, "("), ".,:;)")
		if letters != "" && letters[0] != '-' && !strings.ContainsFunc(letters, func(r rune) bool {
			return r > 'z' || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '\'' && r != '-'
		}) {
			flush()
			parts = append(parts, word)
		} else if run = append(run, word); strings.HasSuffix(word, ",") {
			flush()
		}
	}
	flush()
	return strings.Join(parts, " ")
}

// fenced is a block of code, each line behind indent.
func fenced(language, text, indent string) string {
	text = Printable(strings.TrimSuffix(text, "\n"))
	fence := backticks(text, 3)
	return indent + strings.ReplaceAll(fence+language+"\n"+text+"\n"+fence, "\n", "\n"+indent) + "\n"
}

// details folds a block of Markdown. The title is HTML.
func details(title, block string) string {
	return "\n<details><summary>" + title + "</summary>\n\n" + block + "\n</details>\n"
}
