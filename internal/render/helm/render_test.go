package helm_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	v3 "github.com/helm-diff2/helm-diff2/internal/render/helm/v3"
	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
)

type files = map[string]string

// sdk renders with one of Helm's major versions.
type sdk struct {
	helm.SDK
	version helm.Version
}

func underBothSDKs(t *testing.T, test func(*testing.T, sdk)) {
	t.Helper()
	t.Run("Helm 3", func(t *testing.T) { test(t, sdk{v3.New(helm.Settings{}), helm.BuiltIn(3)}) })
	t.Run("Helm 4", func(t *testing.T) { test(t, sdk{v4.New(helm.Settings{}), helm.BuiltIn(4)}) })
}

func load(t *testing.T, with helm.SDK, chart files) *helm.Chart {
	t.Helper()
	dir := t.TempDir()
	chart["Chart.yaml"] = "{apiVersion: v2, name: app, version: 1.0.0}"
	for name, text := range chart {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	loaded, err := helm.Load(with, helm.Invocation{}, helm.Source{Chart: dir})
	require.NoError(t, err)
	return loaded
}

func (s sdk) render(t *testing.T, chart files, request helm.Request) (*helm.Rendered, error) {
	t.Helper()
	request.Name, request.Lookup = "r"+request.Name, cluster.NewLookups(nil, nil).Config()
	request.Capabilities = helm.Capabilities{Helm: s.version, Offline: true, KubeVersion: "1.34.0"}
	return load(t, s, chart).Render(t.Context(), request)
}

// printing returns a template with one object, in which printed finds what the actions have printed.
func printing(actions string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n# <" + actions + ">\n"
}

// printed returns the words that the templates have printed, in the order of their files' names.
func (s sdk) printed(t *testing.T, chart files, request helm.Request) (words []string) {
	t.Helper()
	rendered, err := s.render(t, chart, request)
	require.NoError(t, err)
	for _, match := range regexp.MustCompile(`# <(.*)>`).FindAllStringSubmatch(rendered.Manifest, -1) {
		words = append(words, strings.Fields(match[1])...)
	}
	return words
}

func TestTemplatesCannotTellARenderFromHelms(t *testing.T) {
	chart := files{"latin1.txt": "caf\xe9 {{ 1 }}", "templates/a.yaml": printing(`
		{{- $ca := genCA "ca" 1 }}{{ $leaf := genSignedCert "a" nil (list "a") 1 $ca }}
		{{- typeOf $leaf }} {{ eq $ca.Key $leaf.Key }} {{ contains "RSA PRIVATE KEY" $leaf.Key }} {{ contains "CERTIFICATE" $leaf.Cert -}}
		{{ " " }}{{ index (splitList "$" (bcrypt "pw")) 2 }} {{ htpasswd "a" "b" | trunc 6 }} {{ typeOf now }} {{ randInt 1 2 | typeOf -}}
		{{ " " }}{{ tpl (.Files.Get "latin1.txt") . | b64enc }} [{{ tpl "" . }}] {{ dict "a" 1 | values | first | typeOf }} { {{- now | kindOf }}`)}
	want := []string{"sprig.certificate", "false", "true", "true", "10", "a:$2a$", "time.Time", "int", "Y2Fm6SAx", "[]", "int", "{struct"}
	underBothSDKs(t, func(t *testing.T, s sdk) {
		assert.Equal(t, want, s.printed(t, chart, helm.Request{}))
		assert.Equal(t, want, s.printed(t, chart, helm.Request{Later: true}))
		assert.Equal(t, want, s.printed(t, chart, helm.Request{Pins: helm.NewPins()}))
	})
}

func TestAPinnedRenderFailsAsHelmDoes(t *testing.T) {
	chart := files{"values.yaml": "length: 8", "templates/a.yaml": printing(`{{ randAlpha .Values.length }}`)}
	underBothSDKs(t, func(t *testing.T, s sdk) {
		_, plain := s.render(t, chart, helm.Request{})
		require.ErrorContains(t, plain, "expected int; got float64")
		_, pinned := s.render(t, chart, helm.Request{Pins: helm.NewPins()})
		assert.EqualError(t, pinned, plain.Error())
	})
}

func TestPins(t *testing.T) {
	const twice = `{{ range until 2 }}{{ randAlpha 16 }} {{ end }}`
	// No search of the chart's text would find the last call.
	const hidden = `{{ printf "{\"a\":{\"b\":%q}}" (randAlpha 16) }} {{ tpl (print "{" "{ rand" "Alpha 16 }" "}") . }}`
	underBothSDKs(t, func(t *testing.T, s sdk) {
		request := helm.Request{Pins: helm.NewPins()}
		chart := files{"templates/a.yaml": printing(twice), "templates/b.yaml": printing(twice + hidden)}
		first := s.printed(t, chart, request)
		require.Len(t, first, 6)
		for i, value := range first {
			assert.NotContains(t, first[:i], value, "each call has a value of its own")
		}
		assert.Equal(t, first, s.printed(t, chart, request))

		chart["templates/c.yaml"] = printing(`{{ include "app/templates/a.yaml" . | sha1sum }} ` + twice)
		assert.Equal(t, first, s.printed(t, chart, request)[:6], "calls in another file move nothing")

		request.Name = "other"
		assert.NotContains(t, first, s.printed(t, chart, request)[0], "another release has other values")
	})
}

func TestPinsLeaveNoTraceInTheRecord(t *testing.T) {
	chart := files{"templates/a.yaml": printing(`{{ len (randAlpha 9) }}`)}
	underBothSDKs(t, func(t *testing.T, s sdk) {
		templates := func(request helm.Request) (record struct {
			Chart struct{ Templates []struct{ Name, Data string } }
		}) {
			rendered, err := s.render(t, chart, request)
			require.NoError(t, err)
			text, err := json.Marshal(rendered.Record)
			require.NoError(t, err)
			require.NoError(t, json.Unmarshal(text, &record))
			require.NotEmpty(t, record.Chart.Templates)
			return record
		}
		assert.Equal(t, templates(helm.Request{}), templates(helm.Request{Pins: helm.NewPins()}))
	})
}

func TestVolatile(t *testing.T) {
	underBothSDKs(t, func(t *testing.T, s sdk) {
		for actions, want := range map[string]bool{
			`{{ "now" }} {{/* now */}} {{ tpl "{{ .Values.now }}" . }}`: false,
			`{{ tpl ("e3sgbm93IH19" | b64dec) . }}`:                     true,
			`{{ values (dict "a" 1) }}`:                                 true,
		} {
			rendered, err := s.render(t, files{"templates/a.yaml": printing(actions)}, helm.Request{Pins: helm.NewPins()})
			require.NoError(t, err)
			assert.Equal(t, want, rendered.Volatile, actions)
		}
	})
}

// Helm 4.2.0 keeps the line end only of a file's last document, and it takes a second render to tell which that is.
func TestTheLastDocumentIsToldByTheSameDraws(t *testing.T) {
	const document = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: n{{ genPrivateKey \"ecdsa\" | sha1sum }}}\ndata:\n  text: |+\n    %s\n\n"
	keys, with := 0, sdk{v4.New(helm.Settings{}), helm.Version{Version: "v4.2.0"}}
	chart := files{"templates/a.yaml": fmt.Sprintf(document+"---\n"+document, "first", "last")}
	rendered, err := with.render(t, chart, helm.Request{MakesKey: func() { keys++ }})
	require.NoError(t, err)
	assert.Regexp(t, `(?s)first\n---.*last\n\n+$`, rendered.Manifest)
	assert.Equal(t, 2, keys)
}

func TestLaterSetsTheClockAhead(t *testing.T) {
	chart := files{"templates/a.yaml": printing(`{{ now.Year }} {{ tpl "{{ date \"2006\" now }}" . }}`)}
	underBothSDKs(t, func(t *testing.T, s sdk) {
		today, later := s.printed(t, chart, helm.Request{}), s.printed(t, chart, helm.Request{Later: true})
		assert.Greater(t, later[0], today[0])
		assert.Greater(t, later[1], today[1])
	})
}

func TestProbes(t *testing.T) {
	chart := load(t, v4.New(helm.Settings{}), files{
		"templates/_has.tpl": `{{ define "has" }}{{ .context.Capabilities.APIVersions.Has .api }}{{ end }}`,
		"templates/a.yaml":   `{{ if $.Capabilities.APIVersions.Has "direct.io/v1/Kind" }}apiVersion: "text.io/v1"{{ end }}{{ $.Capabilities.APIVersions.Has "apps/v1" }}`,
		"templates/b.yaml":   "{{ include `has` (dict `api` `included.io/v1beta1` `context` $) }}",
		"templates/c.yaml":   `{{/* .Capabilities.APIVersions */}}{{ lookup "unasked.io/v1" "Kind" "" "" }}`,
	})
	assert.True(t, chart.ReadsCapabilities())
	assert.Equal(t, []string{"direct.io", "included.io", "text.io"}, chart.ProbedGroups())
	values := map[string]any{"monitor": map[string]any{"apiVersion": "given.io/v2", "image": "docker.io/library"}}
	assert.Equal(t, []string{"direct.io/v1/Kind", "included.io/v1beta1", "text.io/v1", "given.io/v2"}, chart.ProbedAPIs(values))

	silent := load(t, v4.New(helm.Settings{}), files{"templates/a.yaml": `apiVersion: text.io/v1`})
	assert.False(t, silent.ReadsCapabilities())
	assert.Empty(t, silent.ProbedAPIs(values))
}

func TestChartsThatOnlyALaterHelmTakes(t *testing.T) {
	lines := func(actions string) files {
		return files{"empty.txt": "", "full.txt": "a\n", "templates/a.yaml": printing(actions)}
	}
	schema := func(text string) files { return files{"values.schema.json": text} }
	const urn = `{"properties": {"a": {"$ref": "urn:example:a"}}}`
	for _, c := range []struct {
		name, version string
		chart         files
		refused       string
	}{
		{"a large file", "v4.2.0", files{"big.txt": strings.Repeat("a", 5<<20+1)}, "big.txt is larger than 5 MiB"},
		{"a large file, later", "v4.3.0", files{"big.txt": strings.Repeat("a", 5<<20+1)}, ""},
		{"a file at the limit", "v4.2.0", files{"big.txt": strings.Repeat("a", 5<<20)}, ""},
		{"no lines", "v3.19.0", lines(`{{ .Files.Lines "empty.txt" }}`), "empty file"},
		{"no lines, piped", "v4.2.0", lines(`{{ with .Files }}{{ print "empty" ".txt" | .Lines | len }}{{ end }}`), "empty file"},
		{"no lines, of a glob", "v4.2.0", lines(`{{ ($.Files.Glob "*.txt").Lines "empty.txt" }}`), "empty file"},
		{"no lines, later", "v3.21.4", lines(`{{ .Files.Lines "empty.txt" }}`), ""},
		{"lines of other files", "v3.19.0", lines(`{{ .Files.Lines "full.txt" }}{{ .Files.Lines "none.txt" }}{{ .Values.Lines }}`), ""},
		{"a call that is not reached", "v4.2.0", lines(`{{ if .Files.Get "empty.txt" }}{{ .Files.Lines "empty.txt" }}{{ end }}`), ""},
		{"a URN", "v3.19.0", schema(urn), "$ref to urn:"},
		{"a URN, later", "v4.0.2", schema(urn), ""},
		{"a URN, in a later Helm 3", "v3.19.1", schema(urn), ""},
		{"the URN of a part", "v3.19.0", schema(`{"$defs": {"a": {"$id": "urn:example:a"}}, ` + urn[1:]), ""},
		{"the URL of a draft", "v3.18.5", schema(`{"$schema": "http://json-schema.org/draft-07/schema#"}`), ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := sdk{v4.New(helm.Settings{}), helm.Version{Version: c.version}}
			if s.version.Major() == 3 {
				s.SDK = v3.New(helm.Settings{})
			}
			if _, err := s.render(t, c.chart, helm.Request{}); c.refused == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, c.refused)
			}
		})
	}
}

func TestALastLineThatFillsHelmsBuffer(t *testing.T) {
	for length, want := range map[int]string{4095: "4092", 4096: "0", 8192: "0"} {
		chart := files{"values.yaml": "b: 1\na: " + strings.Repeat("x", length-len("a: ")), "templates/a.yaml": printing(`{{ .Values.a | default "" | len }}`)}
		assert.Equal(t, []string{want}, sdk{v4.New(helm.Settings{}), helm.Version{Version: "v4.2.0"}}.printed(t, chart, helm.Request{}))
		assert.Equal(t, []string{strconv.Itoa(length - len("a: "))}, sdk{v4.New(helm.Settings{}), helm.Version{Version: "v4.3.0"}}.printed(t, chart, helm.Request{}))
	}
}
