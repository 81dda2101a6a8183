package report

import (
	"bytes"
	"regexp"
)

// WithoutRunnerCommands spells out the character that makes a piece of a log a command to the runner of a job. GitHub's obeys a
// line that starts with ::, however it is indented, and ##[ anywhere in a line. Azure's obeys ##vso[. In JSON, the escape
// means the same as the character.
func WithoutRunnerCommands(text []byte) []byte {
	if bytes.Contains(text, []byte("::")) {
		text = regexp.MustCompile(`(?m)((?:^|\r)[\t\v\f\x{85}\pZ]*)::`).ReplaceAll(text, []byte(`${1}\u003a:`))
	}
	text = bytes.ReplaceAll(text, []byte("##["), []byte(`#\u0023[`))
	return bytes.ReplaceAll(text, []byte("##vso["), []byte(`#\u0023vso[`))
}
