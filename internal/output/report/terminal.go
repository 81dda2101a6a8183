package report

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/plan"
)

// The escape sequences are helm-diff's.
const (
	red        = "\x1b[0;31m"
	green      = "\x1b[0;32m"
	yellow     = "\x1b[0;33m"
	magenta    = "\x1b[0;35m"
	brightBlue = "\x1b[0;94m"
	reset      = "\x1b[0m"
	inverse    = "\x1b[7m"
	notInverse = "\x1b[27m"
)

const (
	bold  = "\x1b[1m"
	faint = "\x1b[2m"
)

func colorOf(op diff.Op) string {
	switch op {
	case diff.Removed:
		return red
	case diff.Added:
		return green
	default:
		return ""
	}
}

func (options Options) paint(color, text string) string {
	if !options.Color || color == "" {
		return text
	}
	return color + text + reset
}

// Printable spells out the characters that would steer a terminal or turn text around. Line feeds and
// tabs stay.
func Printable(text string) string {
	return escape(text, func(r rune) bool { return r != '\n' && steers(r) })
}

// oneLine is Printable for text that must stay on its line.
func oneLine(text string) string { return escape(text, steers) }

// printableLine is oneLine for a line of a diff. A CRLF line end steers nothing, and helm-diff prints it.
func printableLine(line string) string {
	if text, crlf := strings.CutSuffix(line, "\r"); crlf {
		return oneLine(text) + "\r"
	}
	return oneLine(line)
}

func steers(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' && r != '\t' || r == 0x7f
	}
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == utf8.RuneError || r == '\u2028' || r == '\u2029'
}

func escape(text string, unsafe func(rune) bool) string {
	// Nearly every line of a report is plain ASCII, which needs no decoding.
	plain := 0
	for plain < len(text) && ' ' <= text[plain] && text[plain] <= '~' {
		plain++
	}
	if !strings.ContainsFunc(text[plain:], unsafe) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if unsafe(r) {
			escaped.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// heading names a release above its objects. The summary counts those that were not rendered.
func (options Options) heading(out *bytes.Buffer, release plan.Release) {
	if options.Headings && !release.SameInputs {
		fmt.Fprintf(out, "Release %s: %s\n", oneLine(releaseName(release)), release.Status)
	}
}
