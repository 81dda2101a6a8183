package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/output/forge/forgetest"
)

const headCommit = "0123456789abcdef0123456789abcdef01234567"

// inGitHubJob returns the user in a job for the server's pull request, whose branch is in this repository.
func inGitHubJob(u *user, server *forgetest.Server, repository string) *user {
	u.write(".home/event.json", fmt.Sprintf(`{"pull_request": {"number": 7, "head": {"sha": %q, "repo": {"full_name": %q}}}}`, headCommit, repository))
	return u.with("GITHUB_API_URL="+server.API, "GITHUB_REPOSITORY=acme/shop", "GITHUB_EVENT_NAME=pull_request", "GITHUB_TOKEN="+forgetest.Token,
		"GITHUB_EVENT_PATH="+filepath.Join(u.dir, ".home/event.json"), "GITHUB_STEP_SUMMARY="+filepath.Join(u.dir, ".home/summary.md"))
}

func (u *user) commit() {
	u.t.Helper()
	r := u.shell(`git init -q -b main; echo .home > .git/info/exclude; git add -A; git -c user.name=test -c user.email=test@example.com commit -qm change`)
	require.Zero(u.t, r.status, r)
}

func (u *user) head() string { return strings.TrimSpace(u.must("git", "rev-parse", "HEAD")) }

func TestCommentNamesThePlannedCommit(t *testing.T) {
	t.Parallel()
	server := forgetest.GitHub(t)
	u := inGitHubJob(newUser(t, world.helm4), server, "acme/shop")
	u.chart("chart", configMap)
	u.commit()
	base := u.head()
	u.must("git", "checkout", "-qb", "patch")
	u.chart("chart", configMap, extraMap)
	u.commit()
	head := u.head()
	u.write(".home/event.json", fmt.Sprintf(`{"pull_request": {"number": 7, "head": {"sha": %q}}}`, head))
	comment := func(event string, status int, args ...string) string {
		t.Helper()
		u.with("GITHUB_EVENT_NAME="+event, "GITHUB_SHA="+base).expect(status, append([]string{"diff2", "local", "--comment"}, args...)...)
		return server.By(server.Author)[0]
	}
	assert.Regexp(t, "(?s)"+head+".*extra", comment("pull_request_target", 0, "chart", "--base=main"))

	u.must("git", "checkout", "-q", "--detach", "main")
	assert.Regexp(t, "(?s)failed.*"+base+".*lacks the pull request's changes", comment("pull_request_target", 1, "chart", "--base=main"))
	assert.Contains(t, comment("pull_request", 0, "chart", "chart"), base)
	u.must("git", "worktree", "add", "-q", "pull", "patch")
	assert.Contains(t, comment("pull_request_target", 0, "chart", "pull/chart"), head)

	u.must("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "merge", "-q", "--no-ff", "-m", "merge", "patch")
	assert.Contains(t, comment("pull_request", 0, "chart", "--base=main"), head)
}

func TestComment(t *testing.T) {
	t.Parallel()
	server := forgetest.GitHub(t)
	server.Add("stranger", "<!-- helm-diff2 -->\nAll is well.")
	u := inGitHubJob(newUser(t, world.helm4), server, "acme/shop")
	u.chart("old", configMap)
	u.chart("new", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: long}\ndata:\n{{- range until 150 }}\n  key-{{ . }}: {{ $.Values.note }}\n{{- end }}")
	u.commit()
	comment := func(status int, flags ...string) (result, []string) {
		t.Helper()
		u.write(".home/summary.md", "")
		r := u.expect(status, append([]string{"helm", "diff2", "local", "old", "new", "--set", "note=" + forgetest.Token}, flags...)...)
		assert.NotContains(t, fmt.Sprint(r, server.Comments, u.must("cat", ".home/summary.md")), forgetest.Token)
		return r, server.By(server.Author)
	}

	server.Faults = []forgetest.Fault{{Method: http.MethodPost, Status: http.StatusBadGateway, Done: true}}
	_, ours := comment(2, "--comment", "--max-size=2500", "--detailed-exitcode", "--output-file=plan=.home/plan.json")
	require.Greater(t, len(ours), 1)
	assert.Contains(t, ours[0], u.head())
	assert.Contains(t, u.must("cat", ".home/summary.md"), "key-149")
	_, ours = comment(0, "--comment", server.URL)
	require.Len(t, ours, 1)
	assert.Contains(t, ours[0], "key-149")
	assert.Equal(t, []string{"<!-- helm-diff2 -->\nAll is well."}, server.By("stranger"))

	require.NoError(t, os.Symlink(".home/event.json", filepath.Join(u.dir, "allowed")))
	for flag, cause := range map[string]string{"--allow-file=allowed": "does not track", "--values=absent.yaml": "absent.yaml", "--mistyped": "unknown flag", "--ignore=/": "bad rule"} {
		_, ours = comment(1, flag, "--comment")
		require.Len(t, ours, 1)
		assert.Regexp(t, "(?s)failed.*"+cause, ours[0])
	}

	// The plans of a fork's job, as a later workflow posts them.
	u.write(".home/run.json", `{"workflow_run": {"head_sha": "fedcba9", "head_branch": "patch", "head_repository": {"full_name": "stranger/shop"}}}`)
	u.with("GITHUB_EVENT_PATH=.home/run.json").must("diff2", "show", ".home/plan.json", "--comment", "--marker=fork")
	assert.Regexp(t, "(?s)helm-diff2:fork.*fedcba9.*key-149", server.By(server.Author)[1])

	server.ReadOnly = true
	r, _ := comment(1, "--comment", "--detailed-exitcode")
	assert.Contains(t, r.stderr, "pull-requests: write")
	u = inGitHubJob(u, server, "stranger/shop")
	r, _ = comment(2, "--comment", "--detailed-exitcode")
	assert.Regexp(t, "no comment was posted.*job summary", r.stderr)
	assert.Contains(t, u.must("cat", ".home/summary.md"), "key-149")
}

// TestCIJobs runs the shell steps of the action and of the GitLab template.
func TestCIJobs(t *testing.T) {
	t.Parallel()
	var action struct {
		Inputs  map[string]struct{ Default string }
		Outputs map[string]any
		Runs    struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	var template map[string]struct {
		Script    []string
		Variables map[string]string
	}
	actionText, actionErr := os.ReadFile(filepath.Join(world.root, "action.yml"))
	templateText, err := os.ReadFile(filepath.Join(world.root, "templates", "gitlab-ci.yml"))
	require.NoError(t, errors.Join(actionErr, err, yaml.Unmarshal(actionText, &action), yaml.Unmarshal(templateText, &template)))

	t.Run("GitHub", func(t *testing.T) {
		t.Parallel()
		server := forgetest.GitHub(t)
		n := newNewcomer(t, newUser(t, world.helm4))
		u := inGitHubJob(n.user, server, "acme/shop").with("GITHUB_ACTION_PATH="+filepath.Join(n.dir, "source.git"),
			"GITHUB_OUTPUT="+filepath.Join(n.dir, ".home/outputs"), "RUNNER_TEMP="+filepath.Join(n.dir, ".home/tmp"))
		look, install, plan := action.Runs.Steps[0], action.Runs.Steps[2], action.Runs.Steps[4]
		checkActionKeepsProgram(u, look.Run, install.Run)
		given := map[string]string{"base": "main", "token": forgetest.Token}
		for name, value := range plan.Env {
			if input := regexp.MustCompile(`inputs\.([a-z-]+)`).FindStringSubmatch(value); input != nil {
				value = cmp.Or(given[input[1]], action.Inputs[input[1]].Default)
			}
			u = u.with(name + "=" + value)
		}
		u.write(".gitignore", "source.git\nsite\nflat\n")
		runJob(u, server, plan.Run)
		checkOutputsInMergeQueue(u, server, plan.Run, slices.Collect(maps.Keys(action.Outputs)))
	})
	t.Run("GitLab", func(t *testing.T) {
		t.Parallel()
		server, job := forgetest.GitLab(t), template[".helm-diff2"]
		u := newUser(t, world.helm3).with("CI_API_V4_URL="+server.API, "CI_MERGE_REQUEST_PROJECT_ID=42", "CI_MERGE_REQUEST_IID=7",
			"CI_MERGE_REQUEST_DIFF_BASE_SHA=main", "CI_COMMIT_SHA="+headCommit, "GITLAB_TOKEN="+forgetest.Token)
		for name, value := range job.Variables {
			u = u.with(name + "=" + value)
		}
		// The first step installs the plugin, which this user has.
		runJob(u, server, strings.Join(job.Script[1:], "\n"))
	})
}

// checkActionKeepsProgram leaves RUNNER_TEMP as it is between two runs, as the cache would.
func checkActionKeepsProgram(u *user, look, install string) {
	key := func() string {
		u.write(".home/outputs", "")
		u.must("bash", "-eo", "pipefail", "-c", look)
		return u.must("cat", ".home/outputs")
	}
	stale := key()
	u.write("source.git/new.go", "package main")
	first := key()
	assert.NotEqual(u.t, stale, first)
	u.must("bash", "-eo", "pipefail", "-c", install)
	assert.Empty(u.t, key(), "Helm has the plugin")

	u.script(`rm "$HELM_PLUGINS/helm-diff2"`)
	assert.Equal(u.t, first, key())
	u.script("rm -r source.git/bin site/*")
	assert.NotContains(u.t, u.must("bash", "-eo", "pipefail", "-c", install), "Building")
	u.must("helm", "diff2", "version")
}

func checkOutputsInMergeQueue(u *user, server *forgetest.Server, script string, declared []string) {
	step := func(status int) map[string]string {
		u.t.Helper()
		u.write(".home/outputs", "")
		u.expect(status, "bash", "-eo", "pipefail", "-c", script)
		outputs := map[string]string{}
		for line := range strings.FieldsSeq(u.must("cat", ".home/outputs")) {
			name, value, _ := strings.Cut(line, "=")
			outputs[name] = value
		}
		return outputs
	}
	u.write(".home/event.json", `{"merge_group": {"head_sha": "`+headCommit+`"}}`)
	u.write(".home/summary.md", "")
	comments := server.By(server.Author)
	u.script("git checkout -q helmfile.yaml")
	u.chart("chart", configMap, extraMap)
	u.write(".helm-diff2.yaml", "flags: {fail-on: rules-changed}")
	outputs := step(3)
	assert.ElementsMatch(u.t, declared, slices.Collect(maps.Keys(outputs)))
	assert.Contains(u.t, u.must("cat", outputs["plan"]), `"impact": "review"`)
	delete(outputs, "plan")
	assert.Equal(u.t, map[string]string{"impact": "review", "status": "changed", "releases": "1", "changes": "1", "blockers": "0", "warnings": "1"}, outputs)
	assert.Contains(u.t, u.must("cat", ".home/summary.md"), "extra")

	u.write(".helm-diff2.yaml", "mistyped: true")
	assert.Equal(u.t, map[string]string{"impact": "review", "status": "error"}, step(1))
	assert.Equal(u.t, comments, server.By(server.Author))
}

func runJob(u *user, server *forgetest.Server, script string) {
	u = u.with("KUBECONFIG=absent")
	job := func(status int, want string) {
		u.t.Helper()
		u.expect(status, "bash", "-eo", "pipefail", "-c", script)
		require.Len(u.t, server.By(server.Author), 1)
		assert.Regexp(u.t, "(?s)"+u.head()+".*"+want, server.By(server.Author)[0])
	}
	u.write("helmfile.yaml", "releases: [{name: web, namespace: @NS@, chart: ./chart}]")
	u.chart("chart", configMap)
	u.commit()
	u.chart("chart", configMap, extraMap)
	job(0, "extra")
	u.chart("chart", `{{ fail "broken" }}`)
	job(1, "broken")
	u.write("helmfile.yaml", "releases: [{name: web, namespace: @NS@, chart: ./chart, values: [absent.yaml]}]")
	job(1, "absent.yaml")
}
