package checkout

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// inRepository runs a script in a new repository named origin, and works where the script ends. It has the command commit.
func inRepository(t *testing.T, script string) {
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(t.TempDir(), "config"))
	const start = `git config --global user.name t; git config --global user.email t@example.com; git config --global protocol.file.allow always
		commit() { git add -A; git commit -q --allow-empty -m next; }
		git init -q -b main origin; cd origin; `
	command := exec.Command("sh", "-ec", start+script+"\npwd -P")
	command.Dir = t.TempDir()
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	t.Chdir(lines[len(lines)-1])
}

func open(t *testing.T, ref string) *Base {
	base, err := Open(t.Context(), ".", ref, filepath.Join(t.TempDir(), "base"))
	require.NoError(t, err)
	return base
}

// atBase reads a file as a program that runs in the base's folder does.
func atBase(t *testing.T, base *Base, name string) string {
	data, err := os.ReadFile(filepath.Join(base.root, name))
	require.NoError(t, err)
	return string(data)
}

func TestTheBaseHasItsOwnFiles(t *testing.T) {
	const submodule = `git init -q ../lib; cd ../lib; echo old > f; commit; cd ../origin; git submodule -q add ../lib sub; commit; git checkout -qb pr; `
	const filter = `git config filter.up.smudge ./up; git config filter.up.clean 'tr A-Z a-z'; git config filter.up.required true
		printf '#!/bin/sh\ntr a-z A-Z' > up; chmod +x up; echo old > a; `
	for name, c := range map[string]struct{ script, file, want string }{
		"new attributes":     {`echo old > f; commit; echo '* text eol=crlf' > .gitattributes`, "f", "old\n"},
		"dropped attributes": {`echo old > f; echo 'f text eol=crlf' > .gitattributes; commit; : > .gitattributes`, "f", "old\r\n"},
		"a new filter":       {filter + `commit; echo 'a filter=up' > .gitattributes`, "a", "old\n"},
		"a dropped filter":   {filter + `echo 'a filter=up' > .gitattributes; commit; rm up .gitattributes`, "a", "OLD\n"},
		"an absolute link":   {`echo old > f; ln -s "$PWD/f" link; commit; echo new > f`, "link", "old\n"},
		"an ignored link":    {`echo link > .gitignore; echo old > f; ln -s f link; commit; echo new > f`, "link", "old\n"},
		"an ignored folder":  {`echo private > .gitignore; commit; mkdir -p private/a; echo job > private/a/f`, "private/a/f", "job\n"},
		"an ignored clone":   {`echo other > .gitignore; commit; git init -q other; echo job > other/f`, "other/f", "job\n"},
		"a bumped submodule": {submodule + `cd sub; echo new > f; commit; cd ..; commit`, "sub/f", "old\n"},
		"a moved submodule":  {submodule + `git mv sub moved; commit`, "sub/f", "old\n"},
		"a gone submodule":   {submodule + `git rm -q sub; commit`, "sub/f", "old\n"},
		"a sparse checkout":  {`mkdir a b; echo old | tee a/f > b/f; commit; git sparse-checkout set --sparse-index a`, "b/f", "old\n"},
		"a tag named main":   {`echo old > f; commit; git checkout -qb pr; echo new > f; commit; git tag main`, "f", "old\n"},
	} {
		t.Run(name, func(t *testing.T) {
			inRepository(t, c.script)
			assert.Equal(t, c.want, atBase(t, open(t, "main"), c.file))
		})
	}
}

func TestIgnoredFilesAreCopiesAndSubchartsAreNotShared(t *testing.T) {
	inRepository(t, `printf 'charts\nmade' > .gitignore; mkdir -p app/charts made; touch app/Chart.yaml app/charts/a.tgz; echo head > made/f; commit`)
	base := open(t, "main")
	assert.NoFileExists(t, base.Path("app/charts/a.tgz"))
	require.NoError(t, os.WriteFile(base.Path("made/f"), []byte("base"), 0o600))
	assert.True(t, base.Differs("made/f"))
}

func TestARemoteBranchOutranksItsNamesakes(t *testing.T) {
	inRepository(t, `commit; echo old > f; commit; git clone -q . ../pr; cd ../pr; echo new > f; commit; git tag origin/main; git branch origin/main`)
	assert.Equal(t, "old\n", atBase(t, open(t, "origin/main"), "f"))
	assert.NoFileExists(t, open(t, "origin/main~1").Path("f"))
}

func TestACloneWithoutBlobsFetchesOnce(t *testing.T) {
	inRepository(t, `git config uploadpack.allowFilter true; for f in a b c; do echo $f > $f; done; commit; git checkout -qb pr; rm a b c; commit
		git clone -q --filter=blob:none "file://$PWD" ../pr; cd ../pr`)
	trace := filepath.Join(t.TempDir(), "trace")
	t.Setenv("GIT_TRACE", trace)
	assert.Equal(t, "c\n", atBase(t, open(t, "origin/main"), "c"))
	text, err := os.ReadFile(trace)
	require.NoError(t, err)
	assert.Equal(t, 1, strings.Count(string(text), "built-in: git fetch"))
}

func TestWhatASparseCheckoutLeavesOutIsRefused(t *testing.T) {
	inRepository(t, `mkdir -p app/a app/b; touch app/a/f app/b/f; commit; git sparse-checkout set app/a`)
	guard := &Guard{Base: open(t, "main")}
	require.NoError(t, guard.CheckAll("app/a", ""))
	for _, path := range []string{"app", "app/b/f", guard.Base.Path("app/b/f")} {
		assert.ErrorContains(t, guard.CheckAll(path, ""), "git sparse-checkout add app/b", path)
	}
}

func TestASubmoduleThatWasLeftBehindIsRefused(t *testing.T) {
	inRepository(t, `git init -q ../lib; (cd ../lib; commit); git submodule -q add ../lib sub; commit
		git checkout -qb pr; (cd sub; commit); commit; git -C sub checkout -q HEAD~1`)
	_, err := Open(t.Context(), ".", "main", filepath.Join(t.TempDir(), "base"))
	assert.ErrorContains(t, err, "git submodule update")
}

func TestEarlierCommits(t *testing.T) {
	inRepository(t, `echo first > f; commit; echo second > f; commit; git clone -q --depth 1 "file://$PWD" ../shallow`)
	earlier := func(base *Base) (*Base, error) { return base.Earlier(t.Context(), filepath.Join(t.TempDir(), "base")) }
	first, err := earlier(open(t, "main"))
	require.NoError(t, err)
	assert.Equal(t, "first\n", atBase(t, first, "f"))
	none, err := earlier(first)
	require.NoError(t, err)
	assert.Nil(t, none)

	t.Chdir("../shallow")
	_, err = earlier(open(t, "main"))
	assert.ErrorContains(t, err, "--unshallow")
}

func TestWhichBranchAPullRequestIsMergedInto(t *testing.T) {
	inRepository(t, `commit; git branch old; commit; git checkout -qb staging; commit; git checkout -q main; git clone -q . ../pr; cd ../pr
		git checkout -qb pr origin/staging; commit`)
	for ref, want := range map[string]string{
		"origin/main": "HEAD main master", "origin/staging": "master staging", "origin/staging~1": "HEAD main master staging",
	} {
		base, got := open(t, ref), []string{}
		for _, branch := range []string{"HEAD", "main", "master", "old", "staging"} {
			if base.MergesInto(t.Context(), branch) {
				got = append(got, branch)
			}
		}
		assert.Equal(t, want, strings.Join(got, " "), ref)
	}
}
