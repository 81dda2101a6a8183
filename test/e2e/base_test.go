package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/output/forge/forgetest"
	"github.com/helm-diff2/helm-diff2/plan"
)

const colourMap = `{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}"}, data: {colour: "{{ .Values.colour }}"}}`

// inRepository returns a user who works in a new git repository below their folder, with no cluster to reach.
func inRepository(t *testing.T, helm helmProgram) *user {
	t.Helper()
	u := newUser(t, helm).with("KUBECONFIG="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com",
		"GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com")
	u.write("outside.yaml", "colour: canary\n")
	u.must("git", "init", "--quiet", "--initial-branch=main", "repo")
	u.dir = filepath.Join(u.dir, "repo")
	return u
}

func (u *user) script(text string) {
	u.t.Helper()
	r := u.shell(text)
	require.Zero(u.t, r.status, "%s\n%s", text, r)
}

func (u *user) commitAll() { u.t.Helper(); u.script("git add -A; git commit -qm change") }

// change plans the working tree against main, and returns each release in a line: its verdict, actions and findings.
func (u *user) change(words ...string) ([]string, plan.Plan) {
	u.t.Helper()
	r := u.run(slices.Concat([]string{"diff2"}, words, []string{"--base", "main", "--output", "plan"})...)
	read, err := plan.Read(strings.NewReader(r.stdout))
	require.NoError(u.t, err, "%s\n%s", words, r)
	assert.NotContains(u.t, r.stdout+r.stderr, "canary")
	return inLines(read), read
}

func inLines(p plan.Plan) []string {
	var lines []string
	for _, release := range p.Releases {
		if release.SameInputs {
			continue
		}
		line := fmt.Sprint(strings.TrimPrefix(release.Environment+" "+release.Name, " "), " ", release.Status)
		for _, change := range release.Changes {
			line += " " + string(change.Action)
		}
		for _, finding := range release.Findings {
			line += " [" + string(finding.Code) + "]"
		}
		lines = append(lines, line)
	}
	return lines
}

// after makes an edit, expects these lines of the plan, and takes the edit back.
func (u *user) after(edit string, words []string, want ...string) plan.Plan {
	u.t.Helper()
	u.script(edit)
	state := "git status --porcelain --ignored; git worktree list; git for-each-ref; ls -A $TMPDIR"
	before := u.shell(state).stdout
	index, _ := os.ReadFile(filepath.Join(u.dir, ".git", "index"))
	got, read := u.change(words...)
	assert.Equal(u.t, want, got, "%s\n%+v", edit, read)
	indexAfter, _ := os.ReadFile(filepath.Join(u.dir, ".git", "index"))
	assert.True(u.t, slices.Equal(index, indexAfter), "the index has changed")
	assert.Equal(u.t, before, u.shell(state).stdout)
	u.script("git reset -q --hard; git clean -qfd")
	return read
}

// TestBase has one text that is both a list and a helmfile.
func TestBase(t *testing.T) {
	t.Parallel()
	for name, words := range map[string][]string{"list": {"batch", "all.yaml"}, "helmfile": {"batch", "--helmfile", "all.yaml"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := inRepository(t, world.helm4)
			u.chart("app", colourMap)
			u.chart("db", `{apiVersion: v1, kind: ConfigMap, metadata: {name: fixed}, data: {upgrade: "{{ and .Values.asks .Release.IsUpgrade }}"}}`)
			u.write("db/Chart.yaml", "{apiVersion: v2, name: db, version: 1.0.0}")
			u.write("parent/Chart.yaml", "{apiVersion: v2, name: parent, version: 1.0.0, dependencies: [{name: app, version: 1.0.0, repository: 'file://../app'}]}")
			u.write("web.yaml", "colour: blue\n")
			u.write("all.yaml", `releases:
  - {name: web, namespace: shop, chart: ./app, values: [web.yaml]}
  - {name: db, namespace: shop, chart: ./db}
  - {name: parent, namespace: shop, chart: ./parent}
  - {name: far, namespace: shop, chart: nowhere/far}
`)
			u.unrenderable = []string{"far"}
			u.commitAll()
			// What main has gained since is no part of the pull request.
			u.script("git branch work; echo 'colour: green' > web.yaml; git commit -qam later; git checkout -q work")
			read := u.after("echo 'colour: red' > web.yaml", words, "web changed change")
			assert.Contains(t, read.Releases[0].Changes[0].BeforeText, "blue")
			assert.Len(t, read.Releases, 4)
			u.after("echo 'colour: red' > app/values.yaml", words, "web unchanged", "parent changed change")
			read = u.after("echo 'asks: true' > db/values.yaml", words, "db changed change")
			assert.Contains(t, read.Releases[1].Changes[0].AfterText, `upgrade: "true"`)
			read = u.after("sed -i.old '/name: db/d' all.yaml", words, "db changed orphan [orphan]")
			assert.Contains(t, read.Releases[3].Findings[0].Fix, "installed: false")
			u.after("sed -i.old 's/name: web,/name: web, installed: false,/' all.yaml", words, "web changed remove")
			u.after("sed -i.old 's/name: web,/name: www,/' all.yaml", words, "www changed add [renamed]", "web changed orphan [orphan]")
			u.after("sed -i.old 's/name: db,/name: pg,/' all.yaml", words, "pg blocked add [not-owned] [renamed]", "db changed orphan [orphan]")
			u.after("sed -i.old 's/web, namespace: shop/web, namespace: new/' all.yaml", words, "web changed add [renamed]", "web changed orphan [orphan]")
			u.after("echo 'colour: red' > b.yaml; sed -i.old 's/web/b/g' all.yaml", words, "b changed add", "web changed orphan [orphan]")
		})
	}
}

func TestBaseOfOneChart(t *testing.T) {
	t.Parallel()
	u := inRepository(t, world.helm4)
	// The chart is the whole repository, and has no .helmignore.
	u.chart(".", colourMap, `{apiVersion: v1, kind: ConfigMap, metadata: {name: git}, data: {config: "{{ .Files.Get ".git/HEAD" | len }}"}}`)
	u.write(".gitignore", "decrypted/\n")
	u.write("decrypted/values.yaml", "colour: pink\n")
	u.commitAll()
	local := []string{"local", "."}
	u.after("echo 'colour: red' > new.yaml", append(local, "-f", "new.yaml"), "release changed change")
	u.after("echo 'colour: red' > values.yaml", append(local, "-f", "decrypted/values.yaml"), "release unchanged")
	u.after("true", append(local, "--new-set", "colour=red"), "release changed change")
	u.after("mkdir sub; cp -R Chart.yaml templates sub", []string{"local", "sub"}, "release changed add add")
}

func TestBaseOfADependencyOfADependency(t *testing.T) {
	t.Parallel()
	u := inRepository(t, world.helm4)
	u.chart("app", colourMap)
	u.write("app/values.yaml", "colour: blue\n")
	for name, needs := range map[string]string{"top": "lib", "lib": "app"} {
		u.write(name+"/Chart.yaml", fmt.Sprintf("{apiVersion: v2, name: %s, version: 1.0.0, dependencies: [{name: %s, version: 1.0.0, repository: 'file://../%[2]s'}]}", name, needs))
	}
	u.write(".gitignore", "*.tgz\nChart.lock\n")
	u.commitAll()
	read := u.after("echo 'colour: red' > app/values.yaml; helm dependency build lib; helm dependency build top", []string{"local", "top"}, "release changed change")
	assert.Contains(t, read.Releases[0].Changes[0].BeforeText, "blue")
}

func TestBaseThatCannotBeHad(t *testing.T) {
	t.Parallel()
	u := inRepository(t, world.helm4)
	u.chart("app", colourMap)
	u.commitAll()
	u.script(`git checkout -qb work; git commit -qm more --allow-empty; git clone -q --depth 1 --no-single-branch "file://$PWD" ../shallow`)
	assert.Contains(t, u.expect(1, "diff2", "local", "app", "--base", "nope").stderr, "git fetch")
	assert.Contains(t, u.expect(1, "diff2", "local", "app", "--base", "").stderr, "origin/main")
	assert.Contains(t, u.expect(1, "diff2", "local", "../shallow/app", "--base", "origin/main").stderr, "git fetch --unshallow")
	u.script("git -C ../shallow fetch -q --unshallow")
	u.must("diff2", "local", "../shallow/app", "--base", "origin/main")

	u.script(`git checkout -q main; git -c protocol.file.allow=always submodule add -q "$PWD/../shallow" charts; git commit -qm submodule`)
	inSubmodule := []string{"local", "charts/app"}
	u.after("echo 'colour: red' > charts/app/values.yaml; git -C charts add -A; git -C charts commit -qm red", inSubmodule, "release changed change")
	u.script("git submodule --quiet deinit --force charts")
	u.write("all.yaml", "releases: [{name: web, chart: charts/app}]\n")
	u.script("git add all.yaml; git commit -qm list")
	for _, words := range [][]string{inSubmodule, {"batch", "all.yaml"}, {"batch", "--helmfile", "all.yaml"}} {
		assert.Contains(t, u.expect(1, slices.Concat([]string{"diff2"}, words, []string{"--base", "main"})...).stderr, "git submodule update --init")
	}
	assert.Contains(t, u.expect(1, "diff2", "local", "ap", "--base", "main").stderr, "no such folder")

	const content, hash = "colour: red\n", "aca5eda2ab5df6999a305dcb799f711e9a26f3f906a6bed098c5dcd5481798d1"
	u.write(".gitattributes", "large.yaml filter=lfs\n")
	u.write("large.yaml", fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", hash, len(content)))
	u.commitAll()
	assert.Contains(t, u.expect(1, "diff2", "local", "app", "-f", "large.yaml", "--base", "main").stderr, "git lfs pull")
	u.after(fmt.Sprintf("printf %q > large.yaml", content), []string{"local", "app", "-f", "large.yaml"})
}

func TestBaseRefusesTheJobsFiles(t *testing.T) {
	t.Parallel()
	u := inRepository(t, world.helm4)
	u.chart("app", `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {k: {{ .Files.Get "k" | quote }}, c: "{{ .Values.colour }}"}}`)
	u.write("web.yaml", "colour: blue\n")
	u.write("all.yaml", "releases:\n  - {name: web, chart: ./app, values: [web.yaml]}\n")
	u.commitAll()
	list, helmfile := []string{"batch", "all.yaml"}, []string{"batch", "--helmfile", "all.yaml"}
	for _, c := range []struct {
		edit, refused string
		words         []string
	}{
		{"ln -s ../../outside.yaml app/k", "link app/k, which leaves", list},
		{"ln -s ../.git/config app/k", "link app/k, which enters .git", helmfile},
		{"ln -sf ../outside.yaml web.yaml", "link web.yaml, which leaves", []string{"local", "app", "-f", "web.yaml"}},
		{"sed -i.old 's,web.yaml,../outside.yaml,' all.yaml", "path ../outside.yaml, which leaves", helmfile},
		{"sed -i.old 's,values: .*],args: [--set-file=colour=../outside.yaml],' all.yaml", "path ../outside.yaml, which leaves", list},
		{"sed -i.old 's,values: .*],args: [--ignore-file=.git/config],' all.yaml", "path .git/config, which enters .git", list},
		{`echo "{\"\$ref\": \"file://$PWD/../outside.yaml\"}" > app/values.schema.json`, "path ../outside.yaml, which leaves", list},
	} {
		u.script(c.edit)
		r := u.expect(1, slices.Concat([]string{"diff2"}, c.words, []string{"--base", "main"})...)
		assert.Contains(t, r.stderr, "refused the "+c.refused)
		assert.NotContains(t, r.String(), "canary")
		u.script("git reset -q --hard; git clean -qfd")
	}
	u.after("ln -s ../web.yaml app/k", list, "web changed change")
	u.after("ln -s ../../outside.yaml app/k; echo k > app/.helmignore", list, "web unchanged")
	assert.Contains(t, u.must("diff2", "local", "app", "--base", "main", "--new-values", "../outside.yaml"), "canary")

	server := forgetest.GitHub(t)
	job := inGitHubJob(u, server, "acme/shop")
	comment := []string{"diff2", "batch", "all.yaml", "--dry-run", "--comment"}
	job.must(comment...)
	for edit, refused := range map[string]string{
		"ln -s ../token app/k": "link app/k", "cp token app/k": "path app/k", "sed -i.old s/web.yaml/token/ all.yaml": "path token",
	} {
		u.script("git checkout -q all.yaml; rm -f app/k; cp ../outside.yaml token; " + edit)
		assert.Contains(t, job.expect(1, comment...).stderr, refused+", which leads to a file that git does not track")
	}
	assert.NotContains(t, fmt.Sprint(server.Comments), "canary")
}
