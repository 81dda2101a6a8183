package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const (
	ownRepository = "https://127.0.0.1:1/fleet"
	plainClaim    = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: default}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"
	plainMap      = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: default}}"
)

// withEverySource has the chart db, which holds a claim, for each source. It returns the command line of each.
func withEverySource(t *testing.T) (*user, map[string]string) {
	u := inRepository(t, world.helm4)
	u.must("git", "remote", "add", "origin", ownRepository)
	u.chart("db", plainMap)
	u.write("db/templates/claim.yaml", plainClaim)
	u.write("other/map.yaml", strings.Replace(plainMap, "settings", "other", 1))
	u.write("db.yaml", "a: b\n")
	u.write("db/values.yaml", "a: null\n")
	u.write("all.yaml", "releases: [{name: db, namespace: default, chart: ./db, values: [db.yaml]}]\n")
	application := func(name, path string) string {
		return fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s, namespace: argocd, finalizers: [resources-finalizer.argocd.argoproj.io]},
  spec: {project: default, destination: {name: in-cluster, namespace: default}, syncPolicy: {automated: {prune: true}}, source: {repoURL: "%s", targetRevision: main, path: %s}}}
`, name, ownRepository, path)
	}
	u.write("root.yaml", application("root", "apps"))
	u.write("apps/db.yaml", application("db", "db"))
	u.write("apps/other.yaml", application("other", "other"))
	u.write("cluster/source.yaml", `{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: fleet, namespace: default},
  spec: {interval: 1m, url: "`+ownRepository+`", ref: {branch: main}}}`)
	u.write("cluster/db.yaml", `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: db, namespace: default},
  spec: {interval: 1m, chart: {spec: {chart: ./db, reconcileStrategy: Revision, sourceRef: {kind: GitRepository, name: fleet}}}}}`)
	u.commitAll()
	return u, map[string]string{
		"local": "local db -f db.yaml", "list": "batch all.yaml", "helmfile": "batch --helmfile all.yaml", "flux": "batch --flux cluster", "argocd": "batch --argocd root.yaml",
	}
}

func (u *user) gated(status int, command string) string {
	u.t.Helper()
	return u.expect(status, slices.Concat([]string{"diff2"}, strings.Fields(command), []string{"--base", "main", "--fail-on", "data-loss"})...).String()
}

func TestABrokenBaseHidesNoLossOfData(t *testing.T) {
	t.Parallel()
	u, commands := withEverySource(t)
	u.script("git tag good")
	const dropsClaim = "git rm -q db/templates/claim.yaml"
	for _, c := range []struct{ breaks, edit, sources string }{
		{`echo '{{ fail "typo" }}' > db/templates/bad.yaml`, dropsClaim, "local list helmfile flux argocd"},
		{"echo 'a: [' > db.yaml", dropsClaim, "local list helmfile"},
		{"echo 'a: [' > db/Chart.yaml", dropsClaim, "local flux"},
		{"echo 'a: [' > all.yaml", dropsClaim, "list helmfile"},
		{"sed -i.old 's/spec: {/spec: [/' cluster/db.yaml apps/db.yaml; rm */*.old", "git rm -q cluster/db.yaml apps/db.yaml", "flux argocd"},
	} {
		u.script("git reset -q --hard good; " + c.breaks + "; git add -A; git commit -qm break; git read-tree -u --reset good; " + strings.Replace(c.edit, "rm -q", "rm -qf", 1))
		for name := range strings.FieldsSeq(c.sources) {
			assert.Contains(t, u.gated(3, commands[name]), "the last commit before it that does", "%s: %s", name, c.breaks)
		}
	}
}

func TestABaseThatCannotBeReadFailsTheRun(t *testing.T) {
	t.Parallel()
	u, commands := withEverySource(t)
	u.script("git sparse-checkout set --no-cone '/*' '!/db/templates/claim.yaml'")
	for name, command := range commands {
		assert.Contains(t, u.gated(1, command), "git sparse-checkout", name)
	}
	u.script(`git sparse-checkout disable; echo 'dependencies: [{name: far, version: 1.0.0, repository: "http://127.0.0.1:1"}]' > db/requirements.yaml
		git add -A; git commit -qm far; git rm -q db/requirements.yaml`)
	for name, command := range commands {
		assert.Contains(t, u.gated(1, command), "cannot tell what the base has deployed", name)
	}
}

func TestADownloadThatFailsDuringARenderIsNoBrokenBase(t *testing.T) {
	t.Parallel()
	u, commands := withEverySource(t)
	u.write("db/values.schema.json", `{"$ref": "http://127.0.0.1:1/schema.json"}`)
	u.script("git add -A; git commit -qm schema; git rm -q db/values.schema.json")
	assert.Contains(t, u.gated(1, commands["local"]), "cannot tell what the base has deployed")

	// Argo CD's reader renders a chart that may declare Applications.
	u.script(`git commit -qm mend; sed 's/name: other/name: inner/' apps/other.yaml > db/templates/app.yaml
		echo 'dependencies: [{name: far, version: 1.0.0, repository: "@unknown"}]' > db/requirements.yaml; git add -A; git commit -qm far; git rm -q db/requirements.yaml`)
	assert.Contains(t, u.gated(1, commands["argocd"]), "cannot tell what the base has deployed")
}

func TestANewPlaceToDeployToIsNoBrokenBase(t *testing.T) {
	t.Parallel()
	u, _ := withEverySource(t)
	u.script(`echo '{{ $_ := required "a" .Values.a }}' > db/templates/needs.yaml; git add -A; git commit -qm required`)
	u.after("echo 'a: c' > new.yaml", []string{"local", "db", "-f", "new.yaml"}, "release changed add add [not-checked]")
	u.script("git mv db.yaml new.yaml; git rm -q db/templates/claim.yaml")
	u.gated(3, "local db -f new.yaml")

	u.script(`printf 'environments: {old: {}}\n---\n' | cat - all.yaml | sed s/db.yaml/new.yaml/ > both; mv both all.yaml; git commit -qam environments`)
	u.after("sed -i.old s/old/new/ all.yaml", []string{"batch", "--helmfile", "all.yaml", "-e", "new"}, "new db changed add")
}

func TestAnIgnoredFolderIsNoChange(t *testing.T) {
	t.Parallel()
	u, commands := withEverySource(t)
	u.write(".git/info/exclude", "made\nclone\n")
	u.write("db/templates/made/map.yaml", strings.Replace(plainMap, "settings", "made", 1))
	u.write("cluster/clone/map.yaml", strings.Replace(plainMap, "settings", "cloned", 1))
	u.must("git", "init", "--quiet", "cluster/clone")
	for _, command := range commands {
		u.gated(0, command+" --detailed-exitcode")
	}
}

func TestAPipeHasNoBase(t *testing.T) {
	t.Parallel()
	u, _ := withEverySource(t)
	for _, words := range []string{"batch /dev/stdin", "local db -f -", "local db --set-file a=/dev/stdin"} {
		r := u.shell("cat all.yaml | helm diff2 " + words + " --base main")
		assert.Equal(t, 1, r.status, words)
		assert.Contains(t, r.stderr, "is piped in", words)
	}
	u.script("cat db.yaml | helm diff2 local db --old-values - --base main; cat db.yaml | helm diff2 local db --new-values - --base main")
}

func TestAnEntryIsPlannedAtTheBranchThatItFollows(t *testing.T) {
	t.Parallel()
	u, commands := withEverySource(t)
	u.script("git checkout -qb next; git rm -q db/templates/claim.yaml; git commit -qm next; git checkout -q main")
	u.script("sed -i.old s/main/next/ apps/db.yaml cluster/source.yaml; rm */*.old")
	u.gated(3, commands["flux"])
	u.gated(3, commands["argocd"])
	u.script("git commit -qam promote; echo '" + strings.Replace(plainMap, "settings", "more", 1) + "' > db/templates/more.yaml")
	u.gated(0, commands["flux"]+" --detailed-exitcode")
	u.gated(0, commands["argocd"]+" --detailed-exitcode")
}

func TestEachSideHasItsOwnSubcharts(t *testing.T) {
	t.Parallel()
	u := inRepository(t, world.helm4)
	site := serveCharts(u, "one")
	u.chart("app", colourMap)
	const parent = "{apiVersion: v2, name: parent, version: 1.0.0, dependencies: [%s]}"
	remote, absolute := "{name: one, version: 1.x, repository: '"+site.URL+"'}", "{name: app, version: 1.0.0, repository: 'file://"+u.dir+"/app'}"
	u.write("ranged/Chart.yaml", fmt.Sprintf(parent, remote))
	u.write("absolute/Chart.yaml", fmt.Sprintf(parent, absolute))
	u.write("list.yaml", "releases: [{name: one, chart: one, version: 1.x, repo: '"+site.URL+"'}]")
	u.write(".gitignore", "*.tgz\n")
	u.commitAll()
	u.after("echo 'colour: red' > app/values.yaml", []string{"local", "absolute"}, "release changed change")
	u.after("sed -i.old s/1.x/1.1.0/ list.yaml", []string{"batch", "list.yaml"}, "one unchanged [not-checked]")
	// The lock pins a version that the range has left behind.
	u.after(`mv ../site/one-1.1.0.tgz ..; helm repo index ../site; helm dependency update ranged; git add -A
		mv ../one-1.1.0.tgz ../site; helm repo index ../site`, []string{"local", "ranged"}, "release changed change")
}
