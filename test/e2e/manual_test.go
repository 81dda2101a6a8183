package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/output/forge/forgetest"
)

// TestManual types in every command of every page, in the page's order, and expects the status and the output that are shown.
// So a new command is tested by being written down.
func TestManual(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob(filepath.Join(world.root, "docs", "*.md"))
	require.NoError(t, err)
	repository := serveShop(t)
	for _, path := range append(paths, filepath.Join(world.root, "README.md")) {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		name, shown := filepath.Base(path), readPage(string(text))
		assert.NotEmpty(t, shown.commands, "%s has no example", name)
		shown.commands = slices.DeleteFunc(shown.commands, func(command shownCommand) bool { return runsElsewhere(command.line) })
		if len(shown.commands) == 0 {
			continue
		}
		helms := []helmProgram{world.helm4}
		if name == "README.md" || os.Getenv("DIFF2_EVERY_HELM") != "" {
			helms = append(helms, world.helm3)
		}
		for _, helm := range helms {
			t.Run(name+"/"+helm.String(), func(t *testing.T) {
				t.Parallel()
				newReader(newUser(t, helm), name, shown.files, repository).follow(shown.commands)
			})
		}
	}
}

// runsElsewhere knows the commands that install_test.go runs against servers of its own, and those that run the tests or the benchmark.
func runsElsewhere(line string) bool {
	return regexp.MustCompile(`^(` + strings.Join([]string{
		`helm plugin install https://github.com/helm-diff2/helm-diff2( --verify=false)?`,
		`helm plugin install URL/diff2-VERSION-OS-ARCH.tgz( --keyring diff2.gpg)?`,
		`curl -LO URL/diff2.gpg`,
		`helm plugin install \.`,
		`helm plugin update diff2`,
		`go install github.com/helm-diff2/helm-diff2@latest`,
		`(\w+=\w+ )?scripts/(test|bench)( .*)?`,
	}, "|") + `)$`).MatchString(line)
}

// serveShop returns the address of a repository with both versions of the example chart.
func serveShop(t *testing.T) string {
	u := newUser(t, world.helm4)
	u.script(`helm package "$ROOT"/examples/shop-*; helm repo index .`)
	server := httptest.NewServer(http.FileServer(http.Dir(u.dir)))
	t.Cleanup(server.Close)
	return server.URL
}

// reader has what the manual takes for granted: the release web of the chart shop, a pull request that updates that chart, and
// the files of examples/platform and of examples/flux or examples/argocd.
type reader struct{ *user }

const (
	readersMachine = `mkdir -p charts platform repo shown
for context in c staging prod; do command kubectl config set-context $context --cluster c --user u --namespace $NS; done
helm repo add ours "$REPOSITORY"
ln -s "$(command -v cat)" .home/bin/delta`

	// What is not in the reader's namespace gets its name as a prefix, as all pages share one cluster.
	readersRepository = `cp -R "$ROOT/examples" .
cp -R examples/platform/. examples/$DEPLOYER/. examples/shop-* .
cp -R shop-1.0.0 shop; cp -R ../shown/. .
echo 'replicas: 3' > prod.yaml; echo 'replicas: 1' > staging.yaml
find *.yaml operator app examples/platform -type f -exec sed -Ei "s/(namespace: |needs: \[)(shop|monitoring)/\1$NS-\2/; s/monitoring.example.com/$NS-&/" {} +
git init -q -b main; git remote add origin https://git.example.com/fleet; git add -A; git commit -qm base
git update-ref refs/remotes/origin/main main; git checkout -qb update
rm -r shop; cp -R shop-1.1.0 shop; git commit -qam update`
)

// readersCluster deploys what a page needs.
func readersCluster(page string) string {
	const web = "helm install web shop-1.0.0 --set replicas=1; helm upgrade web shop-1.0.0 --reset-values\n"
	switch page {
	case "flux.md", "argocd.md":
		return ""
	case "commands.md":
		return web + `for namespace in staging prod; do helm upgrade --install web shop -f $namespace.yaml -n $namespace --create-namespace; done
HELM_DIFF_PLAN_DIR=plans helm diff2 upgrade web shop`
	}
	return web
}

func newReader(u *user, page string, files map[string]string, repository string) reader {
	deployer := "flux"
	if page == "argocd.md" {
		deployer = "argocd"
	}
	u = inGitHubJob(u, forgetest.GitHub(u.t), "acme/shop").proxied(u.ownReleasesOnly).with("REPOSITORY="+repository, "DEPLOYER="+deployer,
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com")
	u.write(".home/plugins/secrets/plugin.yaml", "{name: secrets, version: 1.0.0, downloaders: [{command: get, protocols: [secrets]}]}")
	u.write(".home/plugins/secrets/get", "#!/bin/sh\ncat \"${4#secrets://}\"\n")
	u.script(readersMachine)
	for name, text := range files {
		u.write("shown/"+name, text)
	}
	u.dir = filepath.Join(u.dir, "repo")
	u.script(readersRepository + "\n" + readersCluster(page))
	return reader{u}
}

// ownReleasesOnly keeps the releases of other tests, some of which are damaged, from a command about all namespaces.
func (u *user) ownReleasesOnly(request string) fault {
	if !strings.HasPrefix(request, "GET /api/v1/secrets?") {
		return nil
	}
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		r.URL.Path = "/api/v1/namespaces/" + u.namespace + "/secrets"
		server.ServeHTTP(w, r)
	}
}

func (r reader) follow(commands []shownCommand) {
	session := "exec 2>&1\n"
	for _, command := range commands {
		if strings.HasPrefix(command.line, "export ") {
			session += command.line + "\n"
			continue
		}
		got := r.shell(session + strings.Replace(command.line, "go run .", "diff2", 1))
		printed := strings.NewReplacer(r.namespace+"-", "", r.namespace, "default").Replace(got.stdout)
		assert.Equal(r.t, command.status, got.status, "%s\n%s", command.line, printed)
		rest := strings.Split(printed, "\n")
		for _, line := range command.output {
			at := slices.Index(rest, line)
			if !assert.GreaterOrEqual(r.t, at, 0, "%s\ndoes not print\n%s\nbut\n%s", command.line, line, printed) {
				break
			}
			rest = rest[at+1:]
		}
	}
}
