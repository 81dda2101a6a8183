package gitops

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/source"
)

const sparseStart = `
	git init -q -b main; git config user.name t; git config user.email t@example.com
	mkdir -p web/templates lib/templates still/deep values linked
	printf 'name: web\ndependencies: [{name: lib, repository: "file://../lib"}]\n' > web/Chart.yaml; echo 'name: lib' > lib/Chart.yaml
	for f in web/templates/a lib/templates/b still/deep/c values/d values/e; do echo old > $f; done
	echo 'name: linked' > linked/Chart.yaml; ln -s ../still/../values/d linked/values.yaml
	echo '*.secret' > .gitignore
	git add -A; git commit -qm base; git tag base
`

// bothSides returns the base and the working tree.
func bothSides(t *testing.T, dir string, base *checkout.Base) (sides [2]*Repositories) {
	remotes, err := NewRemotes(nil, func() (string, error) { return t.TempDir(), nil })
	require.NoError(t, err)
	guard := &checkout.Guard{Base: base}
	for i, at := range []source.Checkout{{Guard: guard, Base: base}, {Guard: guard}} {
		sides[i], err = remotes.Side(t.Context(), at, dir)
		require.NoError(t, err)
	}
	return sides
}

// seen returns all that a source can learn of both sides.
func seen(t *testing.T, sides [2]*Repositories) (all []string) {
	for _, chart := range []string{"web", "lib", "linked"} {
		old, _ := sides[0].ChartIn(sides[0].Own, chart)
		next, _ := sides[1].ChartIn(sides[1].Own, chart)
		all = append(all, fmt.Sprintf("%s changed: %t", chart, old.Inputs != next.Inputs))
	}
	for _, side := range sides {
		files, err := side.Own.Files(".")
		require.NoError(t, err)
		committable, err := side.Own.Committable(t.Context())
		require.NoError(t, err)
		all = append(all, strings.Join(committable, " "))
		for _, name := range append(files, "still/missing", "values/d") {
			text, err := side.Own.Text(name)
			all = append(all, fmt.Sprint(name, ": ", text, err == nil))
		}
	}
	return all
}

func TestSparseBaseIsLikeAWholeOne(t *testing.T) {
	for name, c := range map[string]struct{ edit, changed string }{
		"nothing":            {"true", ""},
		"edit":               {"echo new > web/templates/a", "web"},
		"commit":             {"echo new > web/templates/a; git commit -qam next", "web"},
		"staged and undone":  {"echo new > web/templates/a; git add -A; echo old > web/templates/a", ""},
		"dependency":         {"echo new > lib/templates/b", "web lib"},
		"target of a link":   {"echo new > values/d", "linked"},
		"untracked":          {"mkdir web/crds; echo new > web/crds/x", "web"},
		"intent to add":      {"touch web/x; git add -N web/x", "web"},
		"ignored":            {"echo new > web/x.secret", ""},
		"deleted":            {"rm -r web/templates still", "web linked"},
		"moved":              {"git mv web/templates/a web/templates/z", "web"},
		"assume-unchanged":   {"git update-index --assume-unchanged web/templates/a; echo new > web/templates/a", "web"},
		"skip-worktree":      {"git update-index --skip-worktree web/templates/a; rm web/templates/a", "web"},
		"ignoreStat":         {"git config core.ignoreStat true; git rm -q --cached web/templates/a; git add -A; echo new > web/templates/a", "web"},
		"file for a folder":  {"rm -r web/templates; echo new > web/templates", "web"},
		"folder for a file":  {"rm web/templates/a; mkdir web/templates/a; echo new > web/templates/a/x", "web"},
		"link for a folder":  {"mv web/templates moved; echo new > moved/x; ln -s ../moved web/templates", "web"},
		"other case":         {"git config core.ignoreCase true; echo new > web/templates/A", "web"},
		"attributes":         {"echo 'a eol=crlf' > web/templates/.gitattributes", "web"},
		"repository in tree": {"git init -q web/sub; echo new > web/sub/x", "web"},
		"submodule": {"git init -q web/sub; cd web/sub; ln -s ../../values/e x; git add x; git -c user.name=t -c user.email=t@example.com commit -qm x; cd ../..;" +
			"git add -A; git commit -qm sub; git tag -f base; echo new > values/e", "web"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := checkout.Physical(t.TempDir())
			setUp := exec.Command("sh", "-ec", sparseStart+c.edit)
			setUp.Dir = dir
			output, err := setUp.CombinedOutput()
			require.NoError(t, err, string(output))
			whole, err := checkout.Open(t.Context(), dir, "base", filepath.Join(t.TempDir(), "base"))
			require.NoError(t, err)
			sparse, err := checkout.OpenSparse(t.Context(), dir, "base", filepath.Join(t.TempDir(), "base"))
			require.NoError(t, err)
			if name == "nothing" {
				assert.NoDirExists(t, sparse.Place(filepath.Join(dir, "web")))
			}
			got := seen(t, bothSides(t, dir, sparse))
			assert.Equal(t, seen(t, bothSides(t, dir, whole)), got)
			for _, chart := range []string{"web", "lib", "linked"} {
				assert.Contains(t, got, fmt.Sprintf("%s changed: %t", chart, strings.Contains(c.changed, chart)))
			}
		})
	}
}
