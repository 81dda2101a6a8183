package report

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/plan"
)

func TestGitAppliesThePatch(t *testing.T) {
	random, dir := rand.New(rand.NewPCG(1, 1)), t.TempDir()
	text := func() string {
		lines := []string{"kind: ConfigMap"}
		for range random.IntN(30) {
			lines = append(lines, []string{"a", "a", "a", "a", "a", "b", "", "-- c", "++ d", "e\r"}[random.IntN(10)])
		}
		return strings.Join(lines, "\n") + []string{"\nz", "\n"}[random.IntN(2)]
	}
	file := func(name string) string { return filepath.Join(dir, "shop", "ConfigMap", name+".yaml") }
	ended := func(text string) string { return strings.TrimSuffix(text, "\n") + "\n" }
	require.NoError(t, os.MkdirAll(filepath.Dir(file("")), 0o755))
	release := plan.Release{Name: "r"}
	for i := range 200 {
		change := plan.Change{Action: plan.Update, Object: plan.Object{APIVersion: "v1", Kind: "ConfigMap", Namespace: "shop", Name: fmt.Sprint(i)}}
		switch change.BeforeText, change.AfterText = text(), text(); i % 5 {
		case 0:
			change.Action, change.BeforeText = plan.Add, ""
		case 1:
			change.Action, change.AfterText = plan.Remove, ""
		}
		if release.Changes = append(release.Changes, change); change.BeforeText != "" {
			require.NoError(t, os.WriteFile(file(change.Name), []byte(ended(change.BeforeText)), 0o644))
		}
	}
	git := exec.CommandContext(t.Context(), "git", "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn")
	git.Dir, git.Stdin = dir, strings.NewReader(render(t, "unified", plan.New(release), Options{}))
	git.Env = append(os.Environ(), "GIT_CEILING_DIRECTORIES="+filepath.Dir(dir))
	output, err := git.CombinedOutput()
	require.NoError(t, err, string(output))
	for _, change := range release.Changes {
		if patched, err := os.ReadFile(file(change.Name)); change.Action == plan.Remove {
			assert.ErrorIs(t, err, os.ErrNotExist)
		} else {
			assert.Equal(t, ended(change.AfterText), string(patched), change.Name)
		}
	}
}

func TestEachObjectHasAFileOfItsOwn(t *testing.T) {
	odd := changed("rbac.authorization.k8s.io/v1", "Role", "../a b", nil, fields(t, "rules: []"))
	secret := changed("v1", "Secret", "login", fields(t, "data: {a: old}"), fields(t, "data: {a: new}"))
	patch := render(t, "unified", plan.New(changing("web", odd, odd), changing("db", secret)), Options{Suppress: []string{"Secret"}})
	assert.Contains(t, patch, "+++ b/shop/web/Role.rbac.authorization.k8s.io/%2E.%2Fa%20b.yaml\n")
	assert.Contains(t, patch, "+++ b/shop/web/Role.rbac.authorization.k8s.io/%2E.%2Fa%20b.2.yaml\n")
	assert.Contains(t, patch, "+++ b/shop/db/Secret/login.yaml\n@@ -0,0 +1,1 @@\n+# Its content is suppressed.\n")
}
