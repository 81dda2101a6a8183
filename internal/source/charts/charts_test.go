package charts

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/load"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
	"github.com/helm-diff2/helm-diff2/plan"
)

// files are those below charts/. An empty one is taken out.
type files map[string]string

const (
	settings   = `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {size: "{{ .Values.size }}"}}`
	claim      = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"
	role       = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: reader}}"
	needsSize  = `{{ $_ := required "give a size" .Values.size }}`
	deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: APP}},
  template: {metadata: {labels: {app: APP}}, spec: {containers: [{name: web, image: "web:1"}]}}}}`
)

func chartFile(name, version string, more ...string) string {
	return strings.Join(append([]string{"apiVersion: v2", "name: " + name, "version: " + version}, more...), "\n")
}

func write(t testing.TB, all ...files) {
	for _, some := range all {
		for name, text := range some {
			path := filepath.Join("charts", name)
			if text == "" {
				require.NoError(t, os.RemoveAll(path))
				continue
			}
			require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
			require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		}
	}
}

// commit makes a repository of the files, and leaves no program but git to be found, so that the built-in Helm renders.
func commit(t testing.TB, all ...files) *checkout.Base {
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	bin := t.TempDir()
	require.NoError(t, os.Symlink(git, filepath.Join(bin, "git")))
	t.Setenv("PATH", bin)
	t.Setenv("HOME", t.TempDir())
	t.Chdir(t.TempDir())
	write(t, all...)
	for _, args := range []string{"init", "add --all", "-c user.name=test -c user.email=test@example.com commit --message base"} {
		out, err := exec.Command("git", strings.Fields(args)...).CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	base, err := checkout.Open(t.Context(), ".", "HEAD", filepath.Join(t.TempDir(), "base"))
	require.NoError(t, err)
	return base
}

// summaries has a line for each case that was rendered: its status, its changes, and after a ! the code of each finding.
func summaries(t testing.TB, base *checkout.Base) (all []string) {
	guard := &checkout.Guard{Base: base}
	request := source.Request{Path: "charts", Head: source.Checkout{Guard: guard}, Base: &source.Checkout{Guard: guard, Base: base}}
	request.Tools = source.Tools{Loader: load.New(load.Settings{Guard: guard}), Clusters: &deploy.Clusters{}, Pins: helm.NewPins()}
	flags := cmdline.Reader{Offline: true, Given: map[string][]string{"kube-version": {"1.34.0"}, "namespace": {"default"}}}
	batch, err := (&Source{}).Read(t.Context(), request, flags)
	require.NoError(t, err)
	results, err := run.New(request.Tools).Batch(t.Context(), batch, run.BatchOptions{Concurrency: 2})
	require.NoError(t, err)
	for _, result := range results {
		r := result.Release
		var details []string
		for _, change := range r.Changes {
			details = append(details, string(change.Action)+"="+change.Name)
		}
		for _, finding := range r.Findings {
			if finding.Code != plan.Restarts {
				details = append(details, "!"+string(finding.Code))
			}
		}
		if slices.Sort(details); !r.SameInputs || len(details) > 0 {
			all = append(all, strings.Join(append([]string{r.Name, r.Environment + ":", string(r.Operation), string(r.Status)}, details...), " "))
		}
		if r.Error != "" {
			t.Log(r.Error)
		}
	}
	return all
}

func TestPullRequests(t *testing.T) {
	const file, template, large = "web/Chart.yaml", "web/templates/all.yaml", "web/ci/large-values.yaml"
	start := files{
		file: chartFile("web", "1.0.0"), template: settings, large: "size: 9", "web/ci/notes.yaml": "a: b", "web/.helmignore": "ci/",
		"other/Chart.yaml": chartFile("other", "1.0.0"), "other/templates/all.yaml": settings,
	}
	edited, minor, major := strings.Replace(settings, "size:", "width:", 1), chartFile("web", "1.1.0"), chartFile("web", "2.0.0")
	both := func(summary string) []string { return []string{"web defaults: " + summary, "web large: " + summary} }
	library := files{
		"lib/Chart.yaml": chartFile("lib", "1.0.0", "type: library"), "lib/templates/_a.tpl": `{{ define "lib.size" }}1{{ end }}`,
		"other/Chart.yaml":         chartFile("other", "1.0.0", "dependencies: [{name: lib, version: '*', repository: file://../lib}]"),
		"other/templates/all.yaml": strings.Replace(settings, ".Values.size", `include "lib.size" .`, 1),
	}
	withUmbrella := maps.Clone(library)
	withUmbrella["all/Chart.yaml"] = chartFile("all", "1.0.0", "dependencies: [{name: other, version: '*', repository: file://../other}]")
	for name, c := range map[string]struct {
		base, head files
		want       []string
	}{
		"nothing":             {nil, nil, nil},
		"a template":          {nil, files{file: minor, template: edited}, both("upgrade changed change=settings")},
		"the same version":    {nil, files{template: edited}, []string{"web defaults: upgrade changed !not-applied change=settings", "web large: upgrade changed change=settings"}},
		"a lower version":     {nil, files{file: chartFile("web", "0.9.0")}, []string{"web defaults: upgrade unchanged !not-applied", "web large: upgrade unchanged"}},
		"only its manual":     {nil, files{"web/README.md": "Hello"}, both("upgrade unchanged")},
		"only a case":         {nil, files{large: "size: 8"}, []string{"web large: upgrade changed change=settings"}},
		"a case that is gone": {nil, files{large: ""}, nil},
		"a new case starts from the base": {
			nil, files{file: minor, "web/templates/new.yaml": "{{ if .Values.data }}\n" + claim + "\n{{ end }}", "web/ci/data-values.yaml": "{data: true, size: 2}", large: ""},
			[]string{"web defaults: upgrade unchanged", "web data: upgrade changed add=data"},
		},
		"a template that no case switches on": {
			nil, files{file: minor, large: "", "web/templates/new.yaml": "{{ if .Values.data }}\n" + claim + "\n{{ end }}"}, []string{"web defaults: upgrade unchanged !not-checked"},
		},
		"only a comment of a template": {nil, files{file: minor, template: "{{- /* From commit b. */ -}}" + settings}, both("upgrade unchanged")},
		"data is lost in a minor version": {
			files{"web/templates/claim.yaml": claim}, files{file: minor, "web/templates/claim.yaml": ""}, both("upgrade changed !data-loss !version-jump remove=data"),
		},
		"data is lost in a major version": {
			files{"web/templates/claim.yaml": claim}, files{file: major, "web/templates/claim.yaml": ""}, both("upgrade changed !data-loss remove=data"),
		},
		"blocked in a patch of 0.x": {
			files{file: chartFile("web", "0.1.0"), large: "", template: deployment}, files{file: chartFile("web", "0.1.1"), template: strings.ReplaceAll(deployment, "APP", "b")},
			[]string{"web defaults: upgrade blocked !immutable-field !version-jump change=web"},
		},
		"blocked in a minor of 0.x": {
			files{file: chartFile("web", "0.1.0"), large: "", template: deployment}, files{file: chartFile("web", "0.2.0"), template: strings.ReplaceAll(deployment, "APP", "b")},
			[]string{"web defaults: upgrade blocked !immutable-field change=web"},
		},
		"the defaults need values": {files{template: needsSize + settings}, files{file: minor, template: needsSize + edited}, []string{"web large: upgrade changed change=settings"}},
		"and no file has them":     {files{template: needsSize + settings, large: ""}, files{file: minor}, []string{"web defaults: upgrade error"}},
		"they need values now":     {nil, files{file: minor, template: needsSize + edited}, []string{"web defaults: upgrade error", "web large: upgrade changed change=settings"}},
		"and the version says so":  {nil, files{file: major, template: needsSize + edited}, []string{"web large: upgrade changed !not-checked change=settings"}},
		"only the defaults break": {
			nil, files{file: major, template: "{{ if not .Values.size }}{{ .Values.a.b }}{{ end }}" + edited}, []string{"web defaults: upgrade error", "web large: upgrade changed change=settings"},
		},
		"a library": {
			library, files{"lib/Chart.yaml": chartFile("lib", "1.0.1", "type: library"), "lib/templates/_a.tpl": `{{ define "lib.size" }}2{{ end }}`},
			[]string{"other defaults: upgrade changed !not-applied change=settings"},
		},
		"a library of a dependency": {
			withUmbrella, files{"lib/Chart.yaml": chartFile("lib", "1.0.1", "type: library"), "lib/templates/_a.tpl": `{{ define "lib.size" }}2{{ end }}`},
			[]string{"all defaults: upgrade changed !not-applied change=settings", "other defaults: upgrade changed !not-applied change=settings"},
		},
		"cases and charts do not collide": {
			nil, files{file: minor, "web/templates/role.yaml": role, "new/Chart.yaml": chartFile("new", "1.0.0"), "new/templates/role.yaml": role},
			append([]string{"new defaults: install changed add=reader"}, both("upgrade changed add=reader")...),
		},
		"a chart is taken out": {nil, files{"other": ""}, []string{"other defaults: compare changed !orphan orphan=settings"}},
		"a folder moves":       {nil, files{"other": "", "stable/other/Chart.yaml": start["other/Chart.yaml"], "stable/other/templates/all.yaml": settings}, nil},
		"two charts of one name": {
			files{"next/other/Chart.yaml": chartFile("other", "1.0.0")}, files{"next/other/Chart.yaml": chartFile("other", "1.1.0"), "next/other/templates/all.yaml": settings},
			[]string{"other next/other: defaults: upgrade changed add=settings"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			base := commit(t, start, c.base)
			write(t, c.head)
			assert.Equal(t, c.want, summaries(t, base))
		})
	}
}

func BenchmarkChangedCharts(b *testing.B) {
	for _, charts := range []int{50, 200, 800} {
		b.Run(fmt.Sprint(charts), func(b *testing.B) {
			before, after := files{}, files{}
			for i := range charts {
				name := fmt.Sprint("chart", i)
				before[name+"/Chart.yaml"], after[name+"/Chart.yaml"] = chartFile(name, "1.0.0"), chartFile(name, "1.1.0")
				before[name+"/templates/all.yaml"], before[name+"/ci/large-values.yaml"] = settings, "size: 9"
				after[name+"/templates/all.yaml"] = settings + "\n---\n{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}"
			}
			base := commit(b, before)
			write(b, after)
			for b.Loop() {
				require.Len(b, summaries(b, base), 2*charts)
			}
		})
	}
}
