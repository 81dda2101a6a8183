package gitops

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	trackingID = "argocd.argoproj.io/tracking-id"
	refresh    = "argocd.argoproj.io/refresh"
	refreshSet = "argocd.argoproj.io/application-set-refresh"
	// rootApplication is a case's file that is applied in the place of the repository's apps/.
	rootApplication = "root-application.yaml"
	// defaultProject is made by Argo CD's API server, which does not run here.
	defaultProject = `apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: default, namespace: argocd}
spec:
  sourceRepos: ["*"]
  destinations: [{server: "*", namespace: "*"}]
  clusterResourceWhitelist: [{group: "*", kind: "*"}]
`
)

// argocd runs the program DIFF2_ARGOCD, with the CRDs, the settings and the helper scripts of the checkout DIFF2_ARGOCD_SOURCE.
type argocd struct{}

func (argocd) name() string { return "argocd" }

func (argocd) origin(c testCase) string { return "git://127.0.0.1/" + c.name }

func (argocd) complete(c testCase) testCase {
	if c.has(rootApplication) {
		c = c.withDefault("path", "root").withDefault("alone", "")
	}
	if c.mentions("argocd-cm") {
		c = c.withDefault("alone", "")
	}
	return c.withDefault("path", "apps")
}

func (argocd) start(t *testing.T, on *stack, _ testCase) {
	program, source := os.Getenv("DIFF2_ARGOCD"), os.Getenv("DIFF2_ARGOCD_SOURCE")
	if program == "" || source == "" {
		t.Skip("DIFF2_ARGOCD or DIFF2_ARGOCD_SOURCE is not set")
	}
	on.shell(t, on.dir, `kubectl create namespace argocd
		kubectl config set-context --current --namespace argocd
		kubectl create -f "$1"
		kubectl wait --for condition=Established crd --all
		kubectl patch secret argocd-secret --patch '{"stringData": {"server.secretkey": "for-tests"}}'
		echo "$2" | kubectl create -f -
		cp "$KUBECONFIG" argocd.kubeconfig
		kubectl config set-context --current --namespace default`, filepath.Join(source, "manifests/core-install.yaml"), defaultProject)
	on.daemon(t, nil, "redis-server", "--bind", "127.0.0.1", "--save", "")
	awaitPort(t, "127.0.0.1:6379")
	part := func(name, address string, args ...string) {
		// The program goes by the name that it is called by.
		link := filepath.Join(on.dir, "argocd-"+name)
		require.NoError(t, os.Symlink(program, link))
		on.daemon(t, []string{
			"KUBECONFIG=" + filepath.Join(on.dir, "argocd.kubeconfig"), "ARGOCD_FAKE_IN_CLUSTER=true", "ARGOCD_GPG_ENABLED=false",
			"ARGOCD_TLS_DATA_PATH=" + on.dir, "ARGOCD_SSH_DATA_PATH=" + on.dir, "ARGOCD_PLUGINSOCKFILEPATH=" + on.dir,
			"ARGOCD_ASK_PASS_SOCK=" + filepath.Join(on.dir, "ask.sock"), "PATH=" + searchPath() + ":" + filepath.Join(source, "hack"),
		}, link, args...)
		awaitPort(t, address)
	}
	part("repo-server", "127.0.0.1:8081", "--address=127.0.0.1", "--metrics-address=127.0.0.1", "--redis=127.0.0.1:6379")
	// The test says when to look at git, so that an Application's spec and its files arrive together.
	part("application-controller", "127.0.0.1:8082", "--repo-server=127.0.0.1:8081", "--redis=127.0.0.1:6379", "--app-resync=0", "--app-resync-jitter=0")
	part("applicationset-controller", "127.0.0.1:8086", "--argocd-repo-server=127.0.0.1:8081",
		"--metrics-addr=127.0.0.1:8085", "--probe-addr=127.0.0.1:8086", "--webhook-addr=127.0.0.1:8087")
}

func (argocd) deploy(t *testing.T, on *stack, r *repository) {
	byHand := applyRoots(t, on, r)
	look := func(at func(object) bool) objects {
		now := on.objectsOf(r.testCase)
		skips := func(o object) bool { return !at(o) }
		on.annotate(t, slices.DeleteFunc(now.ofKind("ApplicationSet"), skips), refreshSet, "true")
		on.annotate(t, slices.DeleteFunc(now.ofKind("Application"), skips), refresh, "normal")
		return on.settle(t, r.testCase, func(now objects) string {
			for _, o := range now.ofKind("Application", "ApplicationSet") {
				// A sync that waits for an object which Argo CD does not track, such as a CRD, goes on at the next refresh.
				if strings.HasPrefix(o.text("status", "operationState", "message"), "waiting for healthy") && o.GetAnnotations()[refresh] == "" {
					on.annotate(t, []object{o}, refresh, "normal")
				}
				if isSyncing(o) {
					return o.id()
				}
			}
			return ""
		})
	}
	look(func(o object) bool { return slices.Contains(byHand, o.GetName()) })
	on.rounds(r.testCase, func() objects { return look(func(object) bool { return true }) })
}

// applyRoots does what a user does with kubectl for the Applications that nothing deploys. It returns their names.
func applyRoots(t *testing.T, on *stack, r *repository) []string {
	roots := filepath.Join(r.dir, "apps")
	if r.has(rootApplication) {
		roots = filepath.Join(r.home, rootApplication)
		writeFiles(t, r.home, map[string]string{rootApplication: r.files[rootApplication]})
	}
	return strings.Fields(on.shell(t, r.home, `touch applied
		mv applied applied.before
		kubectl apply --recursive -f "$1" --output name > applied 2> errors || { cat errors; exit 1; }
		for gone in $(grep -vxFf applied applied.before); do kubectl delete --namespace argocd --wait=false "$gone" > /dev/null 2>&1; done
		cut -d / -f 2 applied`, roots))
}

// waits holds for a sync that goes on only with a person's help, or tries again what has failed.
func waits(application object) bool {
	return application.text("status", "operationState", "phase") == "Running" &&
		(application.text("status", "operationState", "retryCount") != "" ||
			strings.Contains(application.text("status", "operationState", "message"), "confirmation"))
}

func isSyncing(o object) bool {
	if o.GetKind() == "ApplicationSet" {
		return len(o.conditions()) == 0
	}
	isDeleting := o.GetDeletionTimestamp() != nil && o.condition("DeletionError").Type == ""
	return isDeleting || !waits(o) && (o.GetAnnotations()[refresh] != "" || o.text("status", "sync", "status") == "" || o.text("operation") != "")
}

func (argocd) failure(of objects) string {
	for _, o := range of.ofKind("Application") {
		for _, condition := range o.conditions() {
			if strings.HasSuffix(condition.Type, "Error") {
				return fmt.Sprintf("%s: %s: %s", o.id(), condition.Type, condition.Message)
			}
		}
		phase, isRetried := o.text("status", "operationState", "phase"), o.text("status", "operationState", "retryCount") != ""
		// The last sync may be that of an earlier commit. One that fails on an unchanged object leaves the Application in sync.
		revision := o.text("status", "operationState", "syncResult", "revision")
		isLatest := revision != "" && revision == o.text("status", "sync", "revision")
		if isSynced := o.text("status", "sync", "status") == "Synced"; (isLatest || !isSynced) && (phase == "Failed" || phase == "Error" || phase == "Running" && isRetried) {
			return fmt.Sprintf("%s: %s", o.id(), o.text("status", "operationState", "message"))
		}
	}
	return ""
}
