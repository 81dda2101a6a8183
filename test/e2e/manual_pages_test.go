package e2e

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// page is what a reader can type in from one page of the manual.
type page struct {
	commands []shownCommand
	// files are the blocks whose first line is a comment with a file's name.
	files map[string]string
}

type shownCommand struct {
	line string
	// status is 0 unless the line ends in "# exits N".
	status int
	// output is what follows "$ line", without the lines that stand for left-out ones.
	output []string
}

func readPage(text string) page {
	p := page{files: map[string]string{}}
	fenced, indented, inline := "(?ms:^```(\\w*)\n(.*?)^```$)", "\n\n((?:    .*\n+)+)", "`(helm diff2 \\w+ [^`\n]+)`"
	startsProgram := regexp.MustCompile(`(?m)^(\$ |[A-Z0-9_]+=\S* |(helm|helmfile|diff2|kubectl|git|go|export) |scripts/|\.ci/)`)
	for _, match := range regexp.MustCompile(fenced+"|"+indented+"|"+inline).FindAllStringSubmatch(text, -1) {
		language := match[1]
		block := match[2] + regexp.MustCompile(`(?m)^    `).ReplaceAllString(match[3], "") + match[4]
		name := regexp.MustCompile(`^# (\S+\.(yaml|txt))\n`).FindStringSubmatch(block)
		switch {
		case name != nil:
			p.files[name[1]] = block
		case language == "sh", language == "console", language != "text" && startsProgram.MatchString(block):
			p.commands = append(p.commands, commandsIn(block)...)
		}
	}
	return p
}

func commandsIn(block string) (commands []shownCommand) {
	isTranscript := strings.HasPrefix(block, "$ ")
	for line := range strings.SplitSeq(strings.ReplaceAll(block, "\\\n", ""), "\n") {
		typed, prompted := strings.CutPrefix(line, "$ ")
		switch trimmed := strings.TrimSpace(line); {
		case trimmed == "", trimmed == "…", strings.HasPrefix(line, "#"):
		case isTranscript && !prompted:
			last := &commands[len(commands)-1]
			last.output = append(last.output, line)
		default:
			typed, remark, _ := strings.Cut(typed, "  # ")
			status, _ := strconv.Atoi(strings.TrimPrefix(regexp.MustCompile(`exits \d+`).FindString(remark), "exits "))
			commands = append(commands, shownCommand{line: strings.TrimSpace(typed), status: status})
		}
	}
	return commands
}

func TestReadingAPage(t *testing.T) {
	t.Parallel()
	read := readPage("Use `helm diff2 drift`, or `helm diff2 drift -A`.\n\n    A=b helm list \\\n      --all\n\nIt prints:\n\n    Nothing.\n\n" +
		"```console\n$ false   # exits 1\none\n…\n  two\n```\n\n```text\nhelm diff2 show PLAN\n```\n\n```sh\n# A remark.\nunheard-of\n```\n\n```yaml\n# a.yaml\na: b\n```\n")
	assert.Equal(t, page{
		commands: []shownCommand{
			{line: "helm diff2 drift -A"}, {line: "A=b helm list   --all"}, {line: "false", status: 1, output: []string{"one", "  two"}}, {line: "unheard-of"},
		},
		files: map[string]string{"a.yaml": "# a.yaml\na: b\n"},
	}, read)
}
