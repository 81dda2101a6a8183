package e2e

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// everyCommand has a line for each way to run the plugin, in the folder that withEveryInput makes.
func everyCommand(t *testing.T, u *user) []string {
	const closely = " --three-way-merge --check-permissions --policy policy.yaml --fail-on note"
	lines := []string{
		"upgrade r new", "upgrade r new --dry-run", "upgrade r new --dry-run=none --set a=b",
		"upgrade r new --dry-run=server --take-ownership --fail-on blocker", "upgrade r new --force --server-side=false" + closely,
		"upgrade r new --expect reviewed.json", "upgrade r new" + closely, "upgrade other new --install -n @NS@-absent --create-namespace" + closely,
		"rollback r 1", "rollback r 1 --dry-run" + closely, "rollback r 1" + closely, "uninstall r", "uninstall r" + closely,
		"drift r", "revision r 1 2", "release r r", "show reviewed.json", "local old new", "local new --base main", ofCharts + " --base main", "version", "backend install",
	}
	for _, batch := range []string{"batch list.yaml", "batch --helmfile helmfile.yaml", ofFlux, ofArgoCD, ofTerraform, ofSettings} {
		lines = append(lines, batch+closely, batch+" --base main")
	}
	for _, listed := range regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`).FindAllStringSubmatch(u.must("diff2", "--help"), -1) {
		hasLine := slices.ContainsFunc(lines, func(line string) bool { return strings.Fields(line)[0] == listed[1] })
		assert.True(t, hasLine || listed[1] == "help", "add a line for the command %s", listed[1])
	}
	return strings.Split(strings.ReplaceAll(strings.Join(lines, "\n"), "@NS@", u.namespace), "\n")
}

// withEveryInput deploys the release r twice, lets it drift, and has each source deploy these documents in its place.
func withEveryInput(u *user, documents ...string) {
	const hook = `{apiVersion: v1, kind: ConfigMap, metadata: {name: hook, annotations: {helm.sh/hook: "pre-upgrade,pre-rollback,pre-delete"}}}`
	frozen := edit(extraMap, " data:", " immutable: true, data:")
	u.chart("first", deployment, edit(configMap, "blue", "red"), service, hook)
	u.chart("old", deployment, configMap, claim, frozen, hook)
	u.script("cp -R old new")
	u.write("policy.yaml", pinnedColour)
	u.write("list.yaml", "releases: [{name: r, chart: ./new}]")
	u.write("helmfile.yaml", "releases: [{name: r, namespace: @NS@, chart: ./new, set: [{name: a, value: b}]}]")
	u.declareForGitOps()
	u.declareForTerraform("a-first-word", "a-second-word")
	u.script(`helm install r first; helm upgrade r old --set dropped=1; helm diff2 upgrade r old --reuse-values --output plan > reviewed.json
kubectl scale deployment web --replicas 5
kubectl annotate deployment web argocd.argoproj.io/tracking-id=$NS:apps/Deployment:$NS/web`)
	u.commit()
	u.chart("new", append(documents, edit(deployment, "web:1", "web:2"), edit(frozen, "small", "large"), service, hook)...)
	u.script("sed -i s/1.0.0/1.0.1/ new/Chart.yaml")
}

// TestNoCommandWrites plans as a user whom the audit log tells apart, so that it also sees the requests of Helm's own libraries and of helmfile.
func TestNoCommandWrites(t *testing.T) {
	t.Parallel()
	underBothHelms(t, func(t *testing.T, u *user) {
		withEveryInput(u, configMap)
		u.write("new/crds/widgets.yaml", definition)
		name := onlyPlans + u.namespace
		u.script(`sed "s/^  user:$/&\n    as: ` + name + `\n    as-groups: [system:masters]/" "$KUBECONFIG" > .home/planner`)
		u = u.with("KUBECONFIG=" + u.dir + "/.home/planner")
		for _, line := range everyCommand(t, u) {
			r := u.run(strings.Fields("helm diff2 " + line)...)
			assert.Contains(t, []int{0, 3}, r.status, "%s\n%s", line, r)
		}
		// The server logs a request after it has answered.
		require.EventuallyWithT(t, func(t *assert.CollectT) {
			writes, err := auditedWrites()
			require.NoError(t, err)
			verbs := map[string]bool{}
			for _, write := range writes {
				if write.ImpersonatedUser.Username == name {
					verbs[write.Verb] = true
					assert.True(t, write.harmless(), write)
				}
			}
			assert.Equal(t, map[string]bool{"create": true, "patch": true, "update": true}, verbs)
		}, 20*time.Second, time.Second)
	})
}

func TestHintsNameFlagsOfTheirCommand(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm4)
	const (
		looksUp = `{apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {colour: "x{{ len (lookup "v1" "Secret" .Release.Namespace "a") }}"}}`
		removed = `{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 1}}`
	)
	withEveryInput(u, looksUp)
	lines, helmsHelp, named := everyCommand(t, u), u.must("helm", "upgrade", "--help"), map[string]bool{}
	known := map[string]bool{}
	hasFlag := func(command, flag string) bool {
		if !known[command+flag] {
			known[command+flag] = !strings.Contains(u.run("diff2", command, "--help", flag+"=false").stderr, "unknown flag")
		}
		return known[command+flag]
	}
	// The first round has no trouble beyond that of the charts themselves.
	for i, trouble := range []string{"", widget, removed, `{{ fail "broken" }}`} {
		u.write("new/templates/trouble.yaml", trouble)
		for _, line := range lines {
			if readsNewChart := strings.Contains(line, " new") || strings.HasPrefix(line, "batch"); i > 0 && !readsNewChart {
				continue
			}
			words := strings.Fields("diff2 " + line)
			for sentence, flag := range flagsNamed(u.run(words...).stderr) {
				named[flag] = true
				aboutHelm := regexp.MustCompile(`Helm|next upgrade`).MatchString(sentence) && strings.Contains(helmsHelp, " "+flag+" ")
				assert.True(t, aboutHelm || hasFlag(words[1], flag), "%s has no %s: %s", line, flag, sentence)
				assert.NotContains(t, idleFlags(line), flag, "%s does nothing for %s: %s", flag, line, sentence)
			}
		}
	}
	for _, flag := range []string{"--dry-run", "--three-way-merge", "--crds-from", "--kube-version", "--force-conflicts", "--reset-values", "--expect"} {
		assert.True(t, named[flag], "no hint has named %s, so the charts no longer provoke it", flag)
	}
}

// flagsNamed yields each flag in the sentences of a run's messages. It leaves out the commands of a fix, and those in backquotes.
func flagsNamed(messages string) iter.Seq2[string, string] {
	prose := regexp.MustCompile("(?m)^    [^#].*$|`[^`]*`").ReplaceAllString(messages, "")
	return func(yield func(sentence, flag string) bool) {
		for _, sentence := range regexp.MustCompile(`\. |\n`).Split(prose, -1) {
			for _, flag := range regexp.MustCompile(`--[a-z][a-z-]*`).FindAllString(sentence, -1) {
				if !yield(sentence, flag) {
					return
				}
			}
		}
	}
}

// idleFlags are those that a command has, and that do nothing beside the others on its line.
func idleFlags(line string) (idle []string) {
	if strings.Contains(line, "--base") {
		idle = append(idle, "--dry-run", "--three-way-merge")
	}
	if strings.Contains(line, "--flux") || strings.Contains(line, "--argocd") || strings.Contains(line, "--terraform") {
		idle = append(idle, "--force", "--force-conflicts", "--create-namespace", "--take-ownership", "--reset-values", "--server-side")
	}
	return idle
}
