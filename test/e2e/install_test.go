package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// newcomer has no plugin yet, a git repository of the checkout's files, and a release served on loopback.
type newcomer struct {
	*user
	site, archive, version string
}

func newNewcomer(t *testing.T, u *user) newcomer {
	require.NoError(t, os.Remove(filepath.Join(u.dir, ".home", "plugins", "diff2")))
	version, _, _ := strings.Cut(u.must("diff2", "version"), "\n")
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/gzip")
		http.ServeFile(w, r, filepath.Join(u.dir, "site", filepath.Base(r.URL.Path)))
	}))
	t.Cleanup(site.Close)
	// The user's HOME is empty, so Go is told where its caches are.
	caches, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	require.NoError(t, err)
	cache := strings.Fields(string(caches))
	n := newcomer{site: site.URL, version: version, archive: fmt.Sprintf("diff2-%s-%s-%s.tgz", version, runtime.GOOS, runtime.GOARCH)}
	n.user = u.with("HELM_DIFF_RELEASE_URL="+site.URL, "GOCACHE="+cache[0], "GOMODCACHE="+cache[1], "GOFLAGS=-buildvcs=false", "CGO_ENABLED=0",
		"ARCHIVE="+n.archive, "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
	// In the archive, a script that calls the built program spares packing it.
	n.write("flat/diff2", "#!/bin/sh\nexec "+world.binary+" \"$@\"\n")
	n.script(`mkdir site source.git
"$ROOT/scripts/flatten" flat
(cd flat && tar czf "../site/$ARCHIVE" *)
(cd site && { sha256sum "$ARCHIVE" || shasum -a 256 "$ARCHIVE"; } > checksums.txt)
(cd "$ROOT" && tar c --exclude ./.git --exclude ./.tools --exclude ./bin --exclude ./dist .) | tar x -C source.git
cd source.git && git init -q && git add -A && git commit -qm source`)
	return n
}

func (n newcomer) script(text string) {
	n.t.Helper()
	r := n.shell(text)
	require.Zero(n.t, r.status, "%s\n%s", text, r)
}

func (n newcomer) install(source string, flags ...string) result {
	if n.helm.major == 4 && flags == nil {
		flags = []string{"--verify=false"}
	}
	return n.run(append([]string{"helm", "plugin", "install", source}, flags...)...)
}

func (n newcomer) works(name string) {
	n.t.Helper()
	examples := filepath.Join(world.root, "examples")
	n.expect(2, "helm", name, "local", examples+"/shop-1.0.0", examples+"/shop-1.1.0", "--detailed-exitcode")
}

func TestInstallFromGit(t *testing.T) {
	t.Parallel()
	underBothHelms(t, func(t *testing.T, u *user) {
		n := newNewcomer(t, u)
		backend := filepath.Join(strings.TrimSpace(n.must("git", "--exec-path")), "git-http-backend")
		server := httptest.NewServer(&cgi.Handler{Path: backend, Stderr: io.Discard, Env: []string{"GIT_PROJECT_ROOT=" + n.dir, "GIT_HTTP_EXPORT_ALL=1"}})
		defer server.Close()
		installed := n.install(server.URL + "/source.git")
		require.Zero(t, installed.status, installed)
		assert.NotContains(t, installed.stdout, "Building")
		n.works("diff2")

		n.must("helm", "diff2", "backend", "install")
		n.works("diff")
		n.script(`rm "$HELM_PLUGINS/helm-diff2-as-diff/bin/diff2"`)
		n.must("helm", "plugin", "update", "diff2")
		n.works("diff")

		n.script(`echo tampered >> "site/$ARCHIVE"`)
		refused := n.run("helm", "plugin", "update", "diff2")
		assert.NotZero(t, refused.status)
		assert.Contains(t, refused.stderr, "checksum")

		n.script(`rm "site/$ARCHIVE"`)
		assert.Contains(t, n.must("helm", "plugin", "update", "diff2"), "Building")
		n.works("diff2")

		n.must("helm", "plugin", "uninstall", "diff", "diff2")
		assert.NotContains(t, n.must("helm", "plugin", "list"), "diff")
	})
}

func TestInstallFromCheckout(t *testing.T) {
	t.Parallel()
	underBothHelms(t, func(t *testing.T, u *user) {
		n := newNewcomer(t, u)
		n.script("mv source.git checkout")
		assert.Contains(t, n.must("helm", "plugin", "install", "./checkout"), "Building")
		n.works("diff2")
		if n.helm.major == 4 {
			n.script(`cd checkout && GOBIN=$PWD/.. go install . && ../helm-diff2 version | grep 'built-in Helm: v3.* and v4'`)
		}
	})
}

func TestInstallFromArchive(t *testing.T) {
	t.Parallel()
	underBothHelms(t, func(t *testing.T, u *user) {
		n := newNewcomer(t, u)
		var flags []string
		if n.helm.major == 4 {
			n.sign()
			flags = []string{"--keyring", "diff2.gpg"}
		}
		installed := n.install(n.site+"/"+n.archive, flags...)
		require.Zero(t, installed.status, installed)
		n.works("diff2")
		if n.helm.major == 4 {
			assert.Regexp(t, `\ssigned\s`, n.must("helm", "plugin", "list"))
		}
		n.must("helm", "plugin", "uninstall", "diff2")
		if n.helm.major == 4 {
			n.script(`echo tampered >> "site/$ARCHIVE"`)
			assert.Contains(t, n.install(n.site+"/"+n.archive, flags...).stderr, "sha256 sum does not match")
		}
	})
}

// TestEarlierBackendIsReplaced starts from what `backend install --force` of 0.1.0 leaves, with a script for its program.
func TestEarlierBackendIsReplaced(t *testing.T) {
	t.Parallel()
	underBothHelms(t, func(t *testing.T, u *user) {
		n := newNewcomer(t, u)
		const earlier = "3.15.11+diff2.0.1.0"
		plugin := func(dir, version string) {
			n.write(".home/plugins/"+dir+"/plugin.yaml", "name: diff\nversion: "+version+"\nplatformCommand: [{command: '${HELM_PLUGIN_DIR}/bin/diff2'}]\n")
			n.write(".home/plugins/"+dir+"/bin/diff2", "#!/bin/sh\necho "+version+"\n")
		}
		replaced := func() {
			assert.Equal(t, "3.15.13+diff2."+n.version+"\n", n.must("helm", "diff", "version"))
			assert.NotContains(t, n.must("helm", "plugin", "list"), earlier)
			assert.Equal(t, "diff2\n", n.shell(`ls -A "$HELM_PLUGINS/helm-diff2-as-diff/bin"`).stdout)
			n.works("diff")
		}
		plugin(".set-aside-by-diff2/helm-diff", "3.15.11")
		plugin("helm-diff2-as-diff", earlier)
		require.Equal(t, earlier+"\n", n.must("helm", "diff", "version"))
		n.must("sh", "source.git/scripts/install")
		replaced()

		// An archive has no hook.
		plugin("helm-diff2-as-diff", earlier)
		require.Zero(t, n.install(n.site+"/"+n.archive).status)
		n.must("helm", "diff2", "backend", "install")
		replaced()

		n.must("helm", "diff2", "backend", "uninstall")
		assert.Equal(t, "3.15.11\n", n.must("helm", "diff", "version"))
	})
}

// TestWindowsHook runs the hook under the PowerShell that there is for this system.
func TestWindowsHook(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t, newUser(t, world.helm4))
	n.user = n.with("POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off", "ARCHIVE=diff2-"+n.version+"-windows-amd64.tgz")
	hook := []string{need(t, "pwsh"), "-NoProfile", "-Command",
		`function Get-FileHash { throw "hidden, as by the module path of PowerShell 7" }; & source.git/scripts/install.ps1; exit $LASTEXITCODE`}
	n.script(`mv flat/diff2 flat/diff2.exe && tar czf "site/$ARCHIVE" -C flat diff2.exe
(cd site && { sha256sum "$ARCHIVE" || shasum -a 256 "$ARCHIVE"; } > checksums.txt)`)
	n.must(hook...)
	n.script(`cmp flat/diff2.exe source.git/bin/diff2.exe && [ "$(ls -A source.git/bin)" = diff2.exe ]`)

	n.script(`source.git/bin/diff2.exe backend install && rm "$HELM_PLUGINS/helm-diff2-as-diff/bin/diff2"`)
	n.must(hook...)
	n.works("diff")

	n.script(`rm source.git/bin/diff2.exe && echo tampered >> "site/$ARCHIVE"`)
	assert.Contains(t, n.expect(1, hook...).stderr, "checksum")
	assert.NoFileExists(t, filepath.Join(n.dir, "source.git", "bin", "diff2.exe"))

	n.script(`rm -r "site/$ARCHIVE" "$HELM_PLUGINS/helm-diff2-as-diff"`)
	n.must(hook...)
	assert.Contains(t, n.must("source.git/bin/diff2.exe", "version"), n.version)
}

// sign writes the archive's provenance as a release does, with a key that is made for this test.
func (n newcomer) sign() {
	need(n.t, "gpg")
	// The path of gpg's socket must be short.
	n.script(`export GNUPGHOME=$(mktemp -d /tmp/gpg.XXXXXX)
trap 'gpgconf --kill gpg-agent; rm -rf "$GNUPGHOME"' EXIT
gpg --batch --passphrase '' --quick-generate-key test@example.com rsa2048
gpg --export > diff2.gpg
"$ROOT/scripts/sign" "site/$ARCHIVE"`)
}
