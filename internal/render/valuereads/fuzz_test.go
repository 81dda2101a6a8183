package valuereads

import (
	"io"
	"regexp"
	"testing"
	gotemplate "text/template"

	"github.com/stretchr/testify/require"
)

// FuzzOf holds the analysis against Go's own templates: a value that they print is never said to be unread.
func FuzzOf(f *testing.F) {
	for _, seed := range []string{
		`{{ with .Values.a }}{{ .b }}{{ else with .Values.c }}{{ .d }}{{ end }}`,
		`{{ $v := .Values }}{{ if true }}{{ $v = index $v "a" }}{{ end }}{{ $v.b }}`,
		`{{ define "h" }}{{ .a.b }}{{ end }}{{ template "h" (or .Values.c .Values) }}`,
		`{{ range $k, $v := .Values }}{{ $v.b | printf "%s" }}{{ break }}{{ end }}`,
		`{{ define "h" }}{{ range . }}{{ include "h" (dict "v" . "l" (list 1 $)) }}{{ end }}{{ end }}{{ include (printf "%s" "h") .Values.a }}`,
		`{{ tpl "{{ dig \"a\" \"b\" 1 .Values }}" (merge (dict) .) }}{{ range splitList "." "a.b" }}{{ get $.Values . | default (first .) }}{{ end }}`,
	} {
		f.Add(seed)
	}
	// A range over a large number would not end.
	endless := regexp.MustCompile(`\d{3}|\d[eExXpP_]|'`)
	f.Fuzz(func(t *testing.T, source string) {
		reads := Of(chartWith("top", source), map[string]any{"text": source})
		parsed, err := gotemplate.New("").Parse(source)
		if err != nil || endless.MatchString(source) {
			return
		}
		printed := new(witness)
		if parsed.Execute(io.Discard, map[string]any{"Values": map[string]any{"a": map[string]any{"b": printed}}}) == nil && *printed {
			require.NotEqual(t, Unread, reads.Use([]string{"a", "b"}))
		}
	})
}

// witness is a value that knows whether it was printed.
type witness bool

func (w *witness) String() string {
	*w = true
	return ""
}
