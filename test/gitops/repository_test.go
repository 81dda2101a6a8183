package gitops

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/plan"
)

// way is how a plan learns what is deployed.
type way string

const (
	withBase    way = "base"
	withCluster way = "cluster"
)

// repository is a user's clone of a case.
type repository struct {
	testCase
	dir, home string
	// head is the last commit, and pushes counts those that the server has been given.
	head   string
	pushes int
}

func newRepository(t *testing.T, c testCase, origin string) *repository {
	r := &repository{testCase: c, dir: t.TempDir(), home: t.TempDir()}
	r.git(t, "init", "--initial-branch", "main")
	r.git(t, "remote", "add", "origin", origin)
	return r
}

// environment has fixed dates, so a case has the same commits in each run.
func (r *repository) environment() []string {
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + r.home, "GIT_CONFIG_NOSYSTEM=1"}
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		env = append(env, role+"_NAME=test", role+"_EMAIL=test@example.com", role+"_DATE=2026-01-01T00:00:00Z")
	}
	return env
}

func (r *repository) git(t *testing.T, args ...string) string {
	command := exec.Command("git", args...)
	command.Dir, command.Env = r.dir, r.environment()
	output, err := command.CombinedOutput()
	require.NoError(t, err, "git %s: %s", args, output)
	return strings.TrimSpace(string(output))
}

func (r *repository) commit(t *testing.T, side string) {
	r.git(t, "rm", "-r", "--quiet", "--ignore-unmatch", ".")
	writeFiles(t, r.dir, r.side(side))
	r.git(t, "add", "--all")
	r.git(t, "commit", "--allow-empty", "--message", side)
	r.head = r.git(t, "rev-parse", "HEAD")
	if side != "after" {
		// The branch "stable" is for sources that do not follow the change.
		r.git(t, "update-ref", "refs/remotes/origin/main", "HEAD")
		r.git(t, "update-ref", "refs/remotes/origin/stable", "HEAD")
	}
}

// propose commits the new side on a branch, as for a pull request.
func (r *repository) propose(t *testing.T) {
	r.git(t, "checkout", "-b", "change")
	r.commit(t, "after")
}

// push makes the last commit the server's main. served is the folder of its repositories.
func (r *repository) push(t *testing.T, served string) {
	bare := filepath.Join(served, r.name+".git")
	if r.pushes++; r.pushes == 1 {
		r.git(t, "init", "--bare", "--initial-branch", "main", bare)
	}
	r.git(t, "push", bare, "HEAD:refs/heads/main", "origin/stable:refs/heads/stable")
}

// answer is what a run of the plugin gave.
type answer struct {
	plan.Plan
	exit   int
	stderr string
}

func (r *repository) plan(t *testing.T, program string, d deployer, w way, kubeconfig string) answer {
	args := []string{"batch", "--" + d.name(), strings.TrimSpace(r.files["path"]), "--detailed-exitcode", "--fail-on", "blocker", "--output", "plan"}
	if w == withBase {
		args, kubeconfig = append(args, "--base", "origin/main", "--kube-version", "1.34.3"), os.DevNull
	}
	var stdout, stderr bytes.Buffer
	command := exec.Command(program, append(args, strings.Fields(r.files["flags"])...)...)
	command.Dir, command.Env, command.Stdout, command.Stderr = r.dir, append(r.environment(), "KUBECONFIG="+kubeconfig), &stdout, &stderr
	err := command.Run()
	require.NotNil(t, command.ProcessState, err)
	told := answer{exit: command.ProcessState.ExitCode(), stderr: stderr.String()}
	if stdout.Len() > 0 {
		require.NoError(t, json.Unmarshal(stdout.Bytes(), &told.Plan))
	}
	return told
}
