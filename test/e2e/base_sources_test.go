package e2e

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/plan"
)

// chartSite is a repository and a registry of the charts in site/, and remembers what it is asked for.
type chartSite struct {
	*httptest.Server
	mutex sync.Mutex
	asked string
}

func serveCharts(u *user, names ...string) *chartSite {
	site := &chartSite{}
	routes := http.NewServeMux()
	routes.Handle("/v2/", registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	routes.Handle("/", http.FileServer(http.Dir(u.dir+"/../site")))
	site.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		site.mutex.Lock()
		site.asked += r.URL.Path + " "
		site.mutex.Unlock()
		routes.ServeHTTP(w, r)
	}))
	u.site = site
	u.t.Cleanup(site.Close)
	u.chart("../source", `{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}"}, data: {v: "{{ .Chart.Version }} {{ .Values.colour }}"}}`)
	for _, name := range names {
		u.write("../source/Chart.yaml", "{apiVersion: v2, version: 1.0.0, name: "+name+"}")
		u.script("for v in 1.0.0 1.1.0; do helm package ../source --version $v -d ../site; done")
	}
	u.must("helm", "repo", "index", "../site", "--url", site.URL)
	return site
}

// taken returns the paths that were asked for since the last time.
func (s *chartSite) taken() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	asked := s.asked
	s.asked = ""
	return asked
}

// forgetFromNow returns a function that drops what has been asked for in between.
func (s *chartSite) forgetFromNow() func() {
	before := s.taken()
	return func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.asked = before
	}
}

func TestBaseDownloadsOnlyWhatChanges(t *testing.T) {
	t.Parallel()
	u := inRepository(t, world.helm3)
	site := serveCharts(u, "one", "two")
	oci := "oci://" + site.Listener.Addr().String() + "/charts"
	u.script("for v in 1.0.0 1.1.0; do helm push ../site/two-$v.tgz --plain-http " + oci + "; done")
	u.write("parent/Chart.yaml", "{apiVersion: v2, name: parent, version: 1.0.0, dependencies: [{name: one, version: 1.x, repository: '"+site.URL+"'}]}")
	u.write(".gitignore", "*.tgz\n")
	u.script(`cp ../site/index.yaml ../both.yaml; mv ../site/one-1.1.0.tgz ..; helm repo index ../site --url ` + site.URL + `
		helm dependency update parent; rm -r parent/charts; mv ../one-1.1.0.tgz ../site; mv ../both.yaml ../site/index.yaml`)
	u.write("helmfile.yaml", `repositories:
  - {name: ours, url: `+site.URL+`}
  - {name: gone, url: `+site.URL+`/gone}
releases:
  - {name: simple, chart: ours/one, version: 1.0.0}
  - {name: set, chart: ours/two, version: 1.0.0, set: [{name: colour, value: red}]}
  - {name: oci, chart: `+oci+`/two, version: 1.0.0, plainHttp: true}
  - {name: parent, chart: ./parent}
`)
	u.commitAll()
	helmfile := []string{"batch", "--helmfile", "helmfile.yaml"}
	site.taken()
	u.after("true", helmfile)
	assert.Empty(t, site.taken())
	u.after("sed -i.old '/name: simple/s/1.0.0/1.1.0/' helmfile.yaml", helmfile, "simple changed change")
	assert.NotContains(t, site.taken(), "two")
	u.after("sed -i.old '/two/s/1.0.0/1.1.0/' helmfile.yaml", helmfile, "set changed change", "oci changed change")
	assert.NotContains(t, site.taken(), "one")
	read := u.after("helm dependency update --repository-config /dev/null parent; rm -r parent/charts", helmfile, "parent changed change")
	assert.Contains(t, read.Releases[3].Changes[0].BeforeText, "1.0.0")

	for _, words := range [][]string{
		{"ours/one", "ours/one", "--version", "1.1.0", "--old-version", "1.0.0"},
		{"one", "../site/one-1.1.0.tgz", "--repo", site.URL, "--old-version", "1.0.0"},
		{oci + "/two", oci + "/two", "--plain-http", "--old-version", "1.0.0", "--new-version", "1.1.0"},
	} {
		assert.Regexp(t, `(?s)\n- .*1\.0\.0.*\n\+ .*1\.1\.0`, u.must(append([]string{"diff2", "local"}, words...)...))
	}
}

func TestBaseOfHelmfileTemplates(t *testing.T) {
	t.Parallel()
	u := inRepository(t, world.helm4)
	u.chart("app", colourMap)
	u.write("helmfile.yaml", `environments: {a: {values: [a.yaml]}, b: {values: [{colour: green}]}}
---
releases:
  - {name: env, chart: ./app, values: [env.gotmpl], labels: {tier: front}}
  - {name: file, chart: ./app, values: [file.gotmpl]}
`)
	u.write("a.yaml", "colour: blue\n")
	u.write("colour.txt", "blue")
	u.write("env.gotmpl", "colour: {{ .Values.colour }}\n")
	u.write("file.gotmpl", "colour: {{ list `}}` (readFile \"colour.txt\") | last }}")
	u.commitAll()
	inA := []string{"batch", "--helmfile", "helmfile.yaml", "-e", "a"}
	u.after("echo 'colour: red' > a.yaml", append(inA, "-e", "b"), "a env changed change")
	u.after("printf red > colour.txt", inA, "a file changed change")
	// A release that gains the label is not new.
	read := u.after("sed -i.old 's/file.gotmpl]/&, labels: {tier: front}/; s/env.gotmpl], labels: {tier: front}/env.gotmpl]/' helmfile.yaml", append(inA, "-l", "tier=front"))
	assert.Len(t, read.Releases, 1)
	assert.Contains(t, u.expect(1, "diff2", "batch", "--helmfile", "helmfile.yaml", "-e", "typo", "--base", "main").stderr, "typo")
}

func TestBaseOfAHelmfileThatReadsIndirectly(t *testing.T) {
	t.Parallel()
	u := inRepository(t, world.helm4)
	u = u.with("CI_PROJECT_DIR=" + u.dir)
	u.chart("app", colourMap)
	u.write("helmfile.yaml.gotmpl", `values: [{colour: blue}]
environments: {default: {values: [{colour: blue}]}}
---
releases:
  - {name: environment, chart: ./app, values: [environment.gotmpl]}
  - {name: reference, chart: ./app, values: [reference.gotmpl]}
  - {name: variable, chart: ./app, values: [{{ requiredEnv "CI_PROJECT_DIR" }}/blue.yaml], missingFileHandler: Error}
  - {name: absolute, chart: ./app, values: [`+u.dir+`/blue.yaml]}
`)
	u.write("environment.gotmpl", `colour: {{ .Environment.Values | get "colour" "none" }}`)
	u.write("reference.gotmpl", `colour: {{ print "ref" "+file://blue.yaml#/colour" }}`)
	u.write("blue.yaml", "colour: blue\n")
	u.commitAll()
	words := []string{"batch", "--helmfile", "helmfile.yaml.gotmpl"}
	u.after("sed -i.old '2s/colour: blue//' helmfile.yaml.gotmpl", words, "environment changed change")
	u.after("echo 'colour: red' > blue.yaml", words, "reference changed change", "variable changed change", "absolute changed change")
}

// A setting that changes nothing here, missingFileHandler, leaves a release to `helmfile diff`.
func TestSimpleReleasesArePlannedAsHelmfilePassesThem(t *testing.T) {
	t.Parallel()
	u := inRepository(t, world.helm4)
	site := serveCharts(u, "one")
	u.chart("app", `{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}"}, data: {all: {{ toJson .Values | quote }}}}`)
	u.write("values.yaml", "\ufeffcolour: blue\r\nlarge: 10000000\r\noctal: 010\r\nswitch: on\r\ngone: null\r\nmap: {a: 1, b: 1}\r\n")
	const helmfile = `helmDefaults: {wait: true, timeout: 60, createNamespace: false}
repositories: [{name: ours, url: %s}]
releases:
  - {name: disk, namespace: @NS@, chart: ./app, values: [values.yaml, {map: {b: 2, c: ~}, text: "1.10", word: "no", float: 1.0, day: 2024-05-01}]%[2]s}
  - {name: far, namespace: @NS@, chart: ours/one, version: 1.0.0, values: [values.yaml], force: true, needs: [disk]%[2]s}
`
	u.write("simple.yaml", fmt.Sprintf(helmfile, site.URL, ""))
	u.write("plain.yaml", fmt.Sprintf(helmfile, site.URL, ", missingFileHandler: Error"))
	u.commitAll()
	u.script("sed -i s/blue/red/ values.yaml")
	u = u.with("KUBECONFIG=" + world.kubeconfig)
	for _, flags := range []string{"--base main", "--three-way-merge"} {
		planOf := func(file string) []plan.Release {
			return u.releasesOf(u.expect(0, strings.Fields("diff2 batch --output plan --helmfile "+file+" "+flags)...))
		}
		assert.Equal(t, planOf("plain.yaml"), planOf("simple.yaml"), flags)
	}
}

func TestBaseOfAFolderOfHelmfiles(t *testing.T) {
	t.Parallel()
	u := inRepository(t, world.helm4)
	u.chart("app", colourMap)
	u.write("raw/map.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: raw}, data: {colour: blue}}\n")
	u.write("values.yaml", "colour: blue\n")
	u.write("all/1.yaml", "releases: [{name: raw, chart: ../raw}]\n")
	u.write("all/2.yaml", "releases: [{name: web, chart: ../app, values: [../values.yaml]}]\n")
	u.commitAll()
	u.after("sed -i.old s/blue/red/ values.yaml raw/map.yaml; rm raw/*.old", []string{"batch", "--helmfile", "all"}, "raw changed change", "web changed change")
}

func TestBaseSeesTheCRDsOfOtherReleases(t *testing.T) {
	t.Parallel()
	u := inRepository(t, world.helm4)
	u.chart("operator", `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: monitors.example.com}
spec:
  group: example.com
  names: {kind: Monitor, plural: monitors}
  scope: Namespaced
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {port: {type: integer, maximum: 100}}}}}`)
	u.chart("app", `{{ if .Capabilities.APIVersions.Has "example.com/v1/Monitor" }}
{apiVersion: example.com/v1, kind: Monitor, metadata: {name: m}, port: {{ .Values.port }}}
{{ end }}`)
	u.write("app/values.yaml", "port: 80\n")
	u.write("all.yaml", "releases:\n  - {name: operator, chart: ./operator}\n  - {name: app, chart: ./app}\n")
	u.commitAll()
	list := []string{"batch", "all.yaml"}
	u.after("echo 'port: 90' > app/values.yaml", list, "app changed change")
	u.after("echo 'port: 900' > app/values.yaml", list, "app blocked change [rejected]")

	u.write("all.yaml", "releases:\n  - {name: operator, chart: ./operator}\n  - {name: app, chart: ./app, needs: [operator]}\n")
	u.script("mv operator/templates/all.yaml crd.yaml")
	u.commitAll()
	u.after("mv crd.yaml operator/templates", list, "operator changed add", "app changed add [crd-pending]")

	u.write("all.yaml", "releases:\n  - {name: operator, chart: nowhere/operator}\n  - {name: app, chart: ./app}\n")
	u.unrenderable = []string{"operator"}
	u.commitAll()
	u.after("echo 'port: 90' > app/values.yaml", list, "app changed change [not-checked]")
}

func TestBatchTellsOfUnlistedReleases(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm4)
	other := newUser(t, world.helm4)
	u.chart("app", colourMap)
	moved := "moved-" + u.namespace
	u.script("helm install old app --set colour=blue; helm install kept app; helm install " + moved + " app --set colour=pink -n " + other.namespace)
	u.write("helmfile.yaml", `releases:
  - {name: kept, namespace: @NS@, chart: ./app, labels: {some: "yes"}}
  - {name: new, namespace: @NS@, chart: ./app, values: [{colour: blue}], labels: {some: "yes"}}
  - {name: unlike, namespace: @NS@, chart: ./app, values: [{colour: red}]}
  - {name: `+moved+`, namespace: @NS@, chart: ./app, values: [{colour: pink}]}
`)
	lines := func(flags ...string) []string {
		read, err := plan.Read(strings.NewReader(u.must(append([]string{"diff2", "batch", "--helmfile", "helmfile.yaml", "--output", "plan"}, flags...)...)))
		require.NoError(t, err)
		return inLines(read)
	}
	assert.Equal(t, []string{"kept unchanged [unlisted]", "new changed add [renamed]", "unlike changed add", moved + " changed add [renamed]"}, lines())
	assert.Equal(t, []string{"kept unchanged", "new changed add"}, lines("-l", "some=yes"))
}
