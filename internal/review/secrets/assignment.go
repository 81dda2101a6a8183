package secrets

import "strings"

// assignment is a key inside a text, with what stands before it on its line and what parts it from its value.
type assignment struct {
	lead, key, separator string
	quoted               bool
}

// stops returns the characters that end the value if that has no quotes, and whether this is an assignment
// at all. rest is the line after the separator, and alone says that the text has no other.
func (a assignment) stops(rest string, alone bool) (string, bool) {
	switch {
	case strings.HasSuffix(a.lead, "$"), strings.HasSuffix(a.lead, "${"):
		return "", false
	case a.quoted:
		return ",}", true
	case strings.TrimSpace(a.separator) == ":":
		return a.stopsAfterColon()
	}
	return a.stopsAfterEquals(rest, alone)
}

func (a assignment) startsLine() bool { return strings.Trim(a.lead, " \t-#;") == "" }

// A colon also stands in prose, before a port, and before an image's tag.
func (a assignment) stopsAfterColon() (string, bool) {
	lead := strings.TrimRight(a.lead, " ")
	switch {
	case strings.HasSuffix(a.separator, ":"):
		return "", false
	case a.startsLine():
		return "", true
	case strings.HasSuffix(lead, "{"), strings.HasSuffix(lead, ","):
		return ",}", true
	case strings.HasSuffix(lead, `\`), strings.HasSuffix(lead, `\n`):
		// A line of a document that is itself a string of JSON.
		return `\"`, true
	}
	quote := openQuote(a.lead)
	return quote, quote != "" && strings.HasSuffix(lead, quote)
}

func (a assignment) stopsAfterEquals(rest string, alone bool) (string, bool) {
	spaced := a.separator[0] == ' ' || a.separator[0] == '\t'
	isComparison := strings.HasPrefix(rest, "=") || strings.HasPrefix(rest, "~")
	isEmpty := !spaced && strings.HasSuffix(a.separator, " ")
	isOneArgument := alone && strings.Trim(a.lead, "-") == "" && a.lead != "" && !strings.Contains(rest, " -")
	_, next, _ := strings.Cut(rest, ";")
	inConnectionString := strings.HasSuffix(strings.TrimRight(a.lead, " "), ";") || strings.Contains(next, "=")
	switch {
	case isComparison || isEmpty:
		return "", false
	case isOneArgument, spaced && a.startsLine():
		return "", true
	case strings.HasSuffix(a.lead, "?"), strings.HasSuffix(a.lead, "&"):
		return "& \t" + openQuote(a.lead), true
	case inConnectionString:
		return ";" + openQuote(a.lead), true
	}
	return " \t" + openQuote(a.lead), true
}

// openQuote returns the quote that the text opens and does not close, if any.
func openQuote(text string) string {
	for _, quote := range []string{`"`, `'`} {
		if strings.Count(text, quote)%2 == 1 {
			return quote
		}
	}
	return ""
}

// valueAt returns the value that starts here: what its quotes hold, or else all up to one of the stops, a
// comment or the end of the line.
func valueAt(text string, start int, stops string) span {
	line, _, _ := strings.Cut(text[start:], "\n")
	for _, quote := range []string{`\"`, `"`, `'`} {
		if inner, quoted := strings.CutPrefix(line, quote); quoted {
			return span{start + len(quote), start + len(quote) + closingQuote(inner, quote)}
		}
	}
	if end := strings.IndexAny(line, stops); end >= 0 {
		line = line[:end]
	}
	line, _, _ = strings.Cut(line, " #")
	return span{start, start + len(strings.TrimRight(line, " \t\r"))}
}

func closingQuote(text, quote string) int {
	for i := 0; i < len(text); i++ {
		switch rest := text[i:]; {
		case quote == `'` && strings.HasPrefix(rest, `''`):
			i++
		case strings.HasPrefix(rest, quote):
			return i
		case quote != `'` && rest[0] == '\\':
			i++
		}
	}
	return len(text)
}

// blockAt returns the lines from here on that are indented deeper than a key.
func blockAt(text string, start, indent int) span {
	end := start
	for line := range strings.Lines(text[start:]) {
		if strings.TrimSpace(line) != "" && len(line)-len(strings.TrimLeft(line, " ")) <= indent {
			break
		}
		end += len(line)
	}
	block := text[start:end]
	start += len(block) - len(strings.TrimLeft(block, " \r\n"))
	return span{start, start + len(strings.Trim(block, " \r\n"))}
}
