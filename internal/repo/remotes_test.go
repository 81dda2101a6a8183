package repo

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSpellingsOfOneAddress(t *testing.T) {
	for _, url := range []string{"https://me:token@Git.example.com/a/b.git/", "git@git.example.com:a/b", "ssh://git@git.example.com:2222/a/b.git", "oci://git.example.com/a/b"} {
		assert.Equal(t, "git.example.com/a/b", address(url))
	}
}

// tagged makes a repository whose file "version" holds each tag in turn, and then "uncommitted".
func tagged(t *testing.T, tags ...string) string {
	dir := t.TempDir()
	git := func(arguments string) {
		output, err := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=t", "-c", "user.email=t@example.com"}, strings.Fields(arguments)...)...).CombinedOutput()
		require.NoError(t, err, string(output))
	}
	git("init --initial-branch=main")
	git("remote add origin git@git.example.com:own.git")
	for _, tag := range tags {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "version"), []byte(tag), 0o600))
		git("add .")
		git("commit -m next")
		git("tag -a -m next " + tag)
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "version"), []byte("uncommitted"), 0o600))
	return dir
}

func sideOf(t *testing.T, dir string, standIns ...string) *Side {
	private := t.TempDir()
	remotes, err := NewRemotes(standIns, func() (string, error) { return private, nil })
	require.NoError(t, err)
	side, err := remotes.Side(t.Context(), nil, nil, dir)
	require.NoError(t, err)
	return side
}

func TestRevisions(t *testing.T) {
	const own, other = "https://git.example.com/own", "https://git.example.com/other"
	side := sideOf(t, tagged(t, "v1.0.0", "v1.1.0"), other+"="+tagged(t, "v1.0.0", "v1.10.0", "v1.9.0", "web/3.0.0", "v2.0.0"))
	for _, c := range []struct {
		url  string
		ref  Ref
		want string
	}{
		{own, Ref{}, "uncommitted"}, {own, Ref{Revision: "production"}, "uncommitted"}, {own, Ref{Revision: "v1.0.0"}, "v1.0.0"},
		{other, Ref{Branch: "main"}, "v2.0.0"}, {other, Ref{Revision: "1.x"}, "v1.10.0"}, {other, Ref{Range: "*", TagPrefix: "web/"}, "web/3.0.0"},
	} {
		repository, err := side.Git(t.Context(), c.url, c.ref)
		require.NoError(t, err, c)
		version, err := repository.Text("version")
		require.NoError(t, err)
		assert.Equal(t, c.want, version, c)
	}
	_, err := side.Git(t.Context(), other, Ref{Tag: "v9"})
	require.ErrorContains(t, err, "no such branch, tag or commit")
	_, err = side.Git(t.Context(), "file://"+t.TempDir(), Ref{})
	require.ErrorContains(t, err, "refused the repository")
}
