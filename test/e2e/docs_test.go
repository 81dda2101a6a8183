package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

// blocks returns the fenced blocks of one language in a page of the manual.
func blocks(t *testing.T, page, language string) []string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(world.root, page))
	require.NoError(t, err)
	var found []string
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(string(text), -1) {
		found = append(found, match[1])
	}
	require.NotEmpty(t, found)
	return found
}

// TestREADME runs its commands. Those that install the plugin, or run these tests, have tests of their own.
func TestREADME(t *testing.T) {
	t.Parallel()
	underBothHelms(t, func(t *testing.T, u *user) {
		require.NoError(t, os.Symlink(filepath.Join(world.root, "examples"), filepath.Join(u.dir, "examples")))
		ran := 0
		for line := range strings.Lines(strings.Join(blocks(t, "README.md", "sh"), "")) {
			if strings.HasPrefix(line, "helm plugin install") || strings.HasPrefix(line, "scripts/test") || strings.HasPrefix(line, "#") {
				continue
			}
			want := 0
			if status := regexp.MustCompile(`# exits (\d)`).FindStringSubmatch(line); status != nil {
				want, _ = strconv.Atoi(status[1])
			}
			r := u.shell(strings.Replace(line, "go run .", "diff2", 1))
			assert.Equal(t, want, r.status, "%s%s", line, r)
			ran++
		}
		assert.Greater(t, ran, 3)
		readme, err := os.ReadFile(filepath.Join(world.root, "README.md"))
		require.NoError(t, err)
		assert.Contains(t, string(readme), u.must("diff2", "local", "examples/shop-1.0.0", "examples/shop-1.1.0", "--release", "web", "-n", "shop", "--output", "markdown", "-C", "1"),
			"run scripts/docs")
	})
}

func TestWorkflowsPassActionlint(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm4)
	u.write("workflow.yaml", blocks(t, "docs/ci.md", "yaml")[0])
	own, err := filepath.Glob(filepath.Join(world.root, ".github", "workflows", "*.yaml"))
	require.NoError(t, err)
	u.must(append([]string{need(t, "actionlint"), "workflow.yaml"}, own...)...)
}

// forge stands in for gh and glab: it keeps one comment, and says how it was last written.
const forge = `#!/bin/bash
case "$*" in
  *PATCH* | *PUT*) cp comment.md posted; echo "updated $*" > action ;;
  *POST*) cp comment.md posted; echo created > action ;;
  *) if [ -f posted ]; then jq -Rs '[{id: 5, body: "thanks"}, {id: 7, body: .}]' posted; else echo '[]'; fi ;;
esac
`

// TestCIJobs runs the shell steps of the two jobs in docs/ci.md.
func TestCIJobs(t *testing.T) {
	t.Parallel()
	need(t, "jq")
	var github struct {
		Jobs map[string]struct{ Steps []struct{ ID, Run string } }
	}
	var gitlab map[string]struct{ Script []string }
	pages := blocks(t, "docs/ci.md", "yaml")
	require.NoError(t, errors.Join(yaml.Unmarshal([]byte(pages[0]), &github), yaml.Unmarshal([]byte(pages[1]), &gitlab)))
	steps := github.Jobs["plan"].Steps
	for name, script := range map[string]string{"gh": steps[len(steps)-1].Run, "glab": strings.Join(gitlab["plan"].Script, "\n")} {
		assert.Contains(t, pages[map[string]int{"gh": 0, "glab": 1}[name]], `HELM_DIFF_MASK_SECRETS: "true"`)
		u := newUser(t, world.helm4).with("GITHUB_REPOSITORY=o/r", "PR=1", "CI_PROJECT_ID=1", "CI_MERGE_REQUEST_IID=1")
		u.write(".home/bin/"+name, forge)
		u.write("helmfile.yaml", "releases: [{name: web, namespace: @NS@, chart: ./chart}]")
		job := func(wantStatus int, wantAction, wantComment string) {
			t.Helper()
			r := u.run("bash", "-eo", "pipefail", "-c", script)
			require.Equal(t, wantStatus, r.status, r)
			assert.Regexp(t, wantAction, u.must("cat", "action"))
			assert.Contains(t, u.must("cat", "posted"), wantComment)
		}
		u.chart("chart", configMap)
		u.must("helm", "install", "web", "chart")
		u.chart("chart", configMap, extraMap)
		job(0, "created", "Changes")
		require.Zero(t, u.shell("kubectl create configmap extra").status)
		job(3, "updated .*/7 ", "not-owned")
		u.chart("chart", `{{ fail "broken" }}`)
		job(1, "updated", "broken")
		// `helmfile diff` would call the plugin for neither of these.
		u.write("helmfile.yaml", "releases: [{name: web, namespace: @NS@, chart: ./chart, installed: false}]")
		job(0, "updated", "uninstall")
		u.write("helmfile.yaml", "releases: [{name: web, namespace: @NS@, chart: ./chart, values: [absent.yaml]}]")
		job(1, "updated", "absent.yaml")
		require.Zero(t, u.shell(`rm "$HELM_PLUGINS/diff2"`).status)
		job(1, "updated", "Error")
	}
}
