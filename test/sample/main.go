// Command sample runs its arguments twice: as Markdown for the README, and as the review on a terminal for docs/terminal.svg.
package main

import (
	"errors"
	"fmt"
	"html"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/creack/pty"
)

func main() {
	if err := errors.Join(writeComment(os.Args[1:]), writePicture(os.Args[1:])); err != nil {
		fmt.Fprintln(os.Stderr, "sample:", err)
		os.Exit(1)
	}
}

func writeComment(words []string) error {
	const start, end = "<!-- sample starts -->\n", "\n<!-- sample ends -->"
	comment, err := exec.Command(words[0], append(words[1:], "--output", "markdown")...).Output()
	readme, readErr := os.ReadFile("README.md")
	if err = errors.Join(err, readErr); err != nil {
		return err
	}
	before, rest, _ := strings.Cut(string(readme), start)
	_, after, found := strings.Cut(rest, end)
	if !found {
		return errors.New("README.md has lost the marks around its sample")
	}
	return os.WriteFile("README.md", []byte(before+start+string(comment)+end+after), 0o644)
}

func writePicture(words []string) error {
	const columns, charWidth, lineHeight = 110, 7.83, 18
	command := exec.Command(words[0], append(words[1:], "--output", "review")...)
	command.Env = []string{"TERM=xterm"}
	terminal, err := pty.StartWithSize(command, &pty.Winsize{Rows: 50, Cols: columns})
	if err != nil {
		return err
	}
	defer terminal.Close()
	// Reading a terminal ends in an error once the other side is closed.
	shown, _ := io.ReadAll(terminal)
	if err := command.Wait(); err != nil {
		return err
	}
	colors := map[string]string{"0;31": "#ff7b72", "0;32": "#7ee787", "0;33": "#e3b341", "0": "#e6edf3", "1": "#79c0ff", "2": "#8b949e"}
	var body strings.Builder
	color, inverse, row, column := colors["0"], false, 1, 0
	for _, token := range regexp.MustCompile(`\x1b\[([0-9;]*)m|\n|[^\x1b\r\n ]+| `).FindAllStringSubmatch(string(shown), -1) {
		text, code := token[0], token[1]
		width := utf8.RuneCountInString(text)
		if text == "\n" || code == "" && column+width > columns {
			row, column = row+1, 0
		}
		x, y, fill := 12+float64(column)*charWidth, 6+row*lineHeight, color
		switch {
		case code == "7" || code == "27":
			inverse = code == "7"
		case code != "":
			color = colors[code]
		case text == " ":
			column++
		case text != "\n":
			if inverse {
				fmt.Fprintf(&body, `<rect x="%.1f" y="%d" width="%.1f" height="17" fill="%s"/>`, x, y-13, float64(width)*charWidth, color)
				fill = "#0d1117"
			}
			fmt.Fprintf(&body, "<text x=\"%.1f\" y=\"%d\" fill=\"%s\">%s</text>\n", x, y, fill, html.EscapeString(text))
			column += width
		}
	}
	return os.WriteFile("docs/terminal.svg", fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="890" height="%d" font-size="13" `+
		`font-family="DejaVu Sans Mono, Menlo, Consolas, monospace"><rect width="100%%" height="100%%" rx="6" fill="#0d1117"/>`+"\n%s</svg>\n",
		row*lineHeight, &body), 0o644)
}
