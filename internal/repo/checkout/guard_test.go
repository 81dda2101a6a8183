package checkout

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGuard(t *testing.T) {
	dir := t.TempDir()
	setUp := exec.Command("sh", "-ec", `
		git init -q repo; touch outside; ln -s repo door; cd repo
		mkdir folder; touch folder/tracked; ln -s folder/tracked inner; ln -s ../outside out; ln -s out twice; ln -s .. up
		ln -s .git/config git; ln -s untracked loose; ln -s round round; ln -s .. folder/top
		git add -A; touch untracked`)
	setUp.Dir = dir
	require.NoError(t, setUp.Run())
	t.Chdir(filepath.Join(dir, "door"))
	const allowed Reason = ""
	for _, c := range []struct {
		path, writtenIn   string
		underBase, posted Reason
	}{
		{"folder/tracked", ".", allowed, allowed},
		{filepath.Join(dir, "door", "inner"), ".", allowed, allowed},
		{"missing", ".", allowed, allowed},
		{"../outside", "", allowed, allowed},
		{"untracked", "", allowed, allowed},
		{"../outside", dir, allowed, allowed},
		{"../outside", "folder", Leaves, Leaves},
		{"folder/top/../outside", ".", Leaves, Leaves},
		{"twice", "", Leaves, Leaves},
		{"up/repo/folder/tracked", "", Leaves, Leaves},
		{"git", "", EntersGit, EntersGit},
		{".GIT/config", ".", EntersGit, EntersGit},
		{"untracked", ".", allowed, Untracked},
		{"loose", "", allowed, Untracked},
	} {
		for guard, want := range map[*Guard]Reason{{}: c.underBase, {TrackedOnly: true}: c.posted, nil: allowed} {
			got, err := allowed, guard.Check(c.path, c.writtenIn)
			if refused, ok := errors.AsType[*RefusedError](err); ok {
				got, err = refused.Reason, nil
			}
			require.NoError(t, err)
			assert.Equal(t, want, got, "%+v", c)
		}
	}
	require.ErrorContains(t, new(Guard).Check("round", ""), "circle")
	require.NoError(t, errors.Join(os.Mkdir("loop", 0o700), os.Symlink(".", "loop/self")))
	require.ErrorContains(t, new(Guard).CheckAll("loop", ""), "circle")
}
