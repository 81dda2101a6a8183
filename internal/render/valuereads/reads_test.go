package valuereads

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func chartWith(name, template string) Chart {
	return Chart{Name: name, Templates: map[string][]byte{"templates/a.yaml": []byte(template)}}
}

func assertReads(t *testing.T, reads Reads, read, unread string) {
	t.Helper()
	for key := range strings.FieldsSeq(read) {
		assert.NotEqual(t, Unread, reads.Use(strings.Split(key, ".")), key)
	}
	for key := range strings.FieldsSeq(unread) {
		assert.Equal(t, Unread, reads.Use(strings.Split(key, ".")), key)
	}
}

func TestWhatATemplateReads(t *testing.T) {
	for _, c := range []struct{ template, read, unread string }{
		{`{{ .Values.a.b }} {{ ($.Values.c).d }}`, "a.b a.b.x c.d", "b a.x c.x"},
		{`{{ if .Values.on }}{{ .Values.a }}{{ else }}{{ .Values.b }}{{ end }}`, "on a b", "x"},
		{`{{ with .Values.a }}{{ .b }}{{ else with .Values.c }}{{ .d }}{{ end }}`, "a.b c.d", "a.d c.b b"},
		{`{{ toYaml .Values.a | nindent 2 }}`, "a.x.y", "x"},
		{`{{ toJson . | sha256sum }}`, "x.y", ""},
		{`{{ .Values.YAML }}`, "x.y", ""},
		{`{{ .Values.AsMap.a }}`, "a", "x"},
		{`{{ range $k, $v := .Values.a }}{{ $k }}{{ $v.b }}{{ end }}`, "a.x.b", "a.x.c"},
		{`{{ $v := .Values.a }}{{ if .Values.on }}{{ $v = .Values.b }}{{ end }}{{ $v.c }}`, "a.c b.c", "a.x c"},
		{`{{ $v := .Values.a }}{{ if true }}{{ $v := .Values.b }}{{ end }}{{ $v.c }}`, "a.c", "b.c"},
		{`{{ index .Values "a-b" "c" }}{{ get .Values.d "e" }}{{ dig "f" "g" 1 .Values.h }}{{ hasKey .Values "i" }}`, "a-b.c d.e h.f.g i", "a-b.x d.x h.f.x x"},
		{`{{ (index .Values .Values.env).a }}`, "prod.a staging.a", "prod.b"},
		{`{{ range list "a" "b" }}{{ index $.Values (printf "%sPort" .) }}{{ end }}`, "aPort bPort", "cPort"},
		{`{{ index .Values (printf "%s-config" .Release.Name) }}`, "web-config", "web"},
		{`{{ $v := .Values }}{{ range splitList "." "a.b.c" }}{{ $v = index $v . }}{{ end }}{{ $v.d }}`, "a.b.c.d", "a.x x"},
		{`{{ $v := .Values.a }}{{ range .Values.path }}{{ $v = index $v . }}{{ end }}{{ $v.d }}`, "a.x.y.z.d", "x"},
		{`{{ (index .Values (first (splitList "." "a.b"))).c }}`, "a.c", ""},
		{`{{ (default .Values.a .Values.b).c }}{{ (merge (dict) .Values.d .Values.e).f }}`, "a.c b.c d.f e.f", "a.x e.x"},
		{`{{ $_ := merge .Values.a .Values.b }}{{ $_ := set .Values "c" .Values.d }}`, "b.x d.x", "x"},
		{`{{ $d := dict "k" "a" }}{{ $_ := set $d "k" .Release.Name }}{{ index .Values.t $d.k }}`, "t.x", "x"},
		{`{{ define "h" }}{{ .v.b }}{{ .root.Values.c }}{{ end }}{{ include "h" (dict "v" .Values.a "root" $) }}`, "a.b c", "a.x x"},
		{`{{ define "h" }}{{ index . 1 }}{{ (index . 0).Values.a }}{{ end }}{{ template "h" (list . .Values.b) }}`, "a b.x", "x"},
		{`{{ define "h" }}{{ range . }}{{ include "h" .inner }}{{ end }}{{ end }}{{ include "h" .Values.a }}`, "a.x.inner.y.inner.z.inner", "x"},
		{`{{ define "unused" }}{{ toYaml . }}{{ .Values.a }}{{ end }}`, "a", "x"},
		{`{{ tpl "{{ .Values.a }}" . }}{{/* .Values.b */}}`, "a inValues inFile inHalves", "b x"},
		{`{{ .Values.a }}`, "a", "inValues inFile"},
	} {
		t.Run(c.template, func(t *testing.T) {
			chart := chartWith("top", c.template)
			chart.Files = [][]byte{[]byte("{{ .Values.inFile }}")}
			values := map[string]any{"list": []any{"{{ .Values.inValues }}", "{{ if .Values.inHalves }}", "{{ end }}"}}
			assertReads(t, Of(chart, values), c.read, c.unread)
		})
	}
}

func TestWhatSubchartsRead(t *testing.T) {
	chart := chartWith("top", `{{ include "lib.name" . }}{{ .Subcharts.cache.Values.port }}`)
	library := Chart{Name: "lib", Templates: map[string][]byte{"templates/_h.tpl": []byte(`{{ define "lib.name" }}{{ .Values.name }}{{ end }}`)}}
	chart.Subcharts = []Chart{chartWith("db", `{{ .Values.size }}{{ .Values.global.registry }}`), library}
	chart.Dependencies = []Dependency{{Name: "db", Alias: "cache", Condition: "cache.on, useCache", Tags: []string{"extras"}}, {Name: "db"}}
	assertReads(t, Of(chart),
		"name cache.size db.size cache.port global.registry db.global.registry cache.on useCache tags.extras",
		"size db.port db.on global.other tags.other lib.name")
}
