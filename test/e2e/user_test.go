package e2e

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/internal/output/plantest"
	"github.com/helm-diff2/helm-diff2/plan"
)

type helmProgram struct {
	major int
	path  string
}

func (h helmProgram) String() string { return fmt.Sprintf("helm%d", h.major) }

// underBothHelms runs a test once for each, as a user of that Helm.
func underBothHelms(t *testing.T, test func(t *testing.T, u *user)) {
	t.Helper()
	for _, helm := range []helmProgram{world.helm3, world.helm4} {
		t.Run(helm.String(), func(t *testing.T) {
			t.Parallel()
			test(t, newUser(t, helm))
		})
	}
}

// user is someone with one Helm, the plugin, a folder and a namespace of their own.
type user struct {
	t              *testing.T
	helm           helmProgram
	dir, namespace string
	env            []string
	// site serves the user's charts, if any does.
	site *chartSite
	// unrenderable names the releases that are made to fail if --base renders them.
	unrenderable []string
}

func newUser(t *testing.T, helm helmProgram) *user {
	t.Helper()
	u := &user{t: t, helm: helm, dir: t.TempDir()}
	var err error
	u.namespace, u.env, err = setUpUser(helm, u.dir)
	require.NoError(t, err)
	return u
}

func setUpUser(helm helmProgram, dir string) (namespace string, env []string, err error) {
	namespace = fmt.Sprintf("t%010x", rand.Uint64()>>24)
	home := filepath.Join(dir, ".home")
	for _, folder := range []string{"bin", "plugins", "tmp"} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(home, folder), 0o700))
	}
	created := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": namespace}}}
	_, createErr := world.client.Resource(schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}).Create(context.Background(), created, metav1.CreateOptions{})
	err = errors.Join(err, createErr, os.Symlink(helm.path, filepath.Join(home, "bin", "helm")),
		os.Symlink(world.binary, filepath.Join(home, "bin", "diff2")), os.Symlink(world.plugin, filepath.Join(home, "plugins", "diff2")))
	return namespace, []string{
		"PATH=" + filepath.Join(home, "bin") + ":" + os.Getenv("KUBEBUILDER_ASSETS") + ":" + os.Getenv("PATH"),
		"HOME=" + home, "TMPDIR=" + filepath.Join(home, "tmp"), "HELM_DATA_HOME=" + home, "HELM_PLUGINS=" + filepath.Join(home, "plugins"),
		"KUBECONFIG=" + world.kubeconfig, "HELM_NAMESPACE=" + namespace, "NS=" + namespace, "ROOT=" + world.root,
		"HELMFILE_UPGRADE_NOTICE_DISABLED=true",
	}, err
}

// with returns the same user with more variables.
func (u *user) with(variables ...string) *user {
	other := *u
	other.env = slices.Concat(u.env, variables)
	return &other
}

type result struct {
	status         int
	stdout, stderr string
}

func (r result) String() string { return fmt.Sprintf("exit %d\n%s%s", r.status, r.stdout, r.stderr) }

func (u *user) command(words ...string) *exec.Cmd {
	// env looks the program up on the user's PATH, not on the test's.
	command := exec.CommandContext(u.t.Context(), "env", words...)
	command.Dir, command.Env = u.dir, u.env
	return command
}

func (u *user) run(words ...string) result {
	u.t.Helper()
	r := u.runOnce(words...)
	u.checkSkips(words, r)
	return r
}

func (u *user) runOnce(words ...string) result {
	u.t.Helper()
	var stdout, stderr strings.Builder
	command := u.command(words...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil {
		require.NoError(u.t, err)
	}
	if strings.HasPrefix(stdout.String(), planStart) {
		require.NoError(u.t, plantest.Validate([]byte(stdout.String())))
	}
	return result{status: command.ProcessState.ExitCode(), stdout: stdout.String(), stderr: stderr.String()}
}

// Every plan that a test sees is held against the published schema.
const planStart = "{\n  \"schemaVersion\""

func (u *user) expect(status int, words ...string) result {
	u.t.Helper()
	r := u.run(words...)
	require.Equal(u.t, status, r.status, "%s\n%s", words, r)
	return r
}

func (u *user) must(words ...string) string {
	u.t.Helper()
	return u.expect(0, words...).stdout
}

// plan runs `helm diff2` with --output plan, and returns the one release's.
func (u *user) plan(words ...string) plan.Release {
	u.t.Helper()
	r := u.run(slices.Concat([]string{"helm", "diff2"}, words, []string{"--output", "plan"})...)
	read, err := plan.Read(strings.NewReader(r.stdout))
	require.NoError(u.t, err, "%s\n%s", words, r)
	require.Len(u.t, read.Releases, 1)
	return read.Releases[0]
}

func (u *user) write(name, text string) {
	u.t.Helper()
	path := filepath.Join(u.dir, name)
	require.NoError(u.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(u.t, os.WriteFile(path, []byte(strings.ReplaceAll(text, "@NS@", u.namespace)), 0o700))
}

// chart writes a chart that has these documents as its one template.
func (u *user) chart(dir string, documents ...string) {
	u.t.Helper()
	u.write(dir+"/Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.0.0\n")
	u.write(dir+"/templates/all.yaml", strings.Join(documents, "\n---\n")+"\n")
}

// shell runs a script in which kubectl works in the user's namespace.
func (u *user) shell(script string) result {
	u.t.Helper()
	return u.run("bash", "-euo", "pipefail", "-c", `kubectl() { command kubectl -n "$NS" "$@"; }`+"\n"+script)
}

// need finds a program that only some tests use. In CI all must be there.
func need(t *testing.T, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	require.Empty(t, os.Getenv("CI"), "%s is not on PATH", names[0])
	t.Skipf("%s is not on PATH", names[0])
	return ""
}

func codes(release plan.Release, severity plan.Severity) []string {
	found := []string{}
	for _, finding := range release.Findings {
		if finding.Severity == severity {
			found = append(found, string(finding.Code))
		}
	}
	return found
}
