package gitops

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	requestedAt = "reconcile.fluxcd.io/requestedAt"
	// bootstrap is the file that is applied by hand, once. It is as `flux bootstrap` writes it, in the case's namespace.
	bootstrap     = "clusters/prod/sync.yaml"
	bootstrapText = `apiVersion: v1
kind: Namespace
metadata: {name: %[1]s}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: flux-system, namespace: %[1]s}
spec: {interval: 1h, url: "%[2]s", ref: {branch: main}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: flux-system, namespace: %[1]s}
spec: {interval: 1h, path: ./clusters/prod, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
`
)

// flux runs the controllers that the modules in test/flux pin.
type flux struct{}

func (flux) name() string { return "flux" }

func (flux) origin(c testCase) string { return "http://127.0.0.1:8701/" + c.name + ".git" }

func (f flux) complete(c testCase) testCase {
	for _, side := range []string{"earlier", "before", "after"} {
		if len(c.side(side)) > 0 {
			c = c.withDefault(side+"/"+bootstrap, fmt.Sprintf(bootstrapText, c.name, f.origin(c)))
		}
	}
	// The plans of other cases would take such a Deployment for the real one.
	if c.mentions("name: kustomize-controller") || c.mentions("name: helm-controller") {
		c = c.withDefault("alone", "")
	}
	return c.withDefault("path", "clusters/prod")
}

func (flux) start(t *testing.T, on *stack, only testCase) {
	for i, name := range []string{"source-controller", "kustomize-controller", "helm-controller"} {
		module := func(args ...string) string {
			output, err := exec.Command("go", append([]string{"-C", "../flux/" + name}, args...)...).Output()
			require.NoError(t, err, "go %s", args)
			return strings.TrimSpace(string(output))
		}
		crds := filepath.Join(module("list", "-m", "-f", "{{.Dir}}", "github.com/fluxcd/"+name), "config/crd/bases")
		on.shell(t, on.dir, `kubectl create -f "$1" && kubectl wait --for condition=Established -f "$1"`, crds)
		health := fmt.Sprintf("127.0.0.1:%d", 9440+i)
		args := []string{"--health-addr=" + health, "--metrics-addr=0", "--concurrent=8", "--requeue-dependency=1s"}
		if name == "source-controller" {
			storage := filepath.Join(on.dir, "artifacts")
			require.NoError(t, os.Mkdir(storage, 0o700))
			args = append(args, "--storage-path="+storage, "--storage-addr=127.0.0.1:9090", "--storage-adv-addr=127.0.0.1:9090")
		}
		on.daemon(t, nil, module("tool", "-n", name), append(args, settingsOf(name, only)...)...)
		awaitPort(t, health)
	}
}

// settingsOf returns the flags that change what a controller does, from the file with its Deployment.
func settingsOf(controller string, c testCase) (args []string) {
	flags := regexp.MustCompile(`--(feature-gates|default-service-account|no-cross-namespace-refs|no-remote-bases)=[\w=,.-]*\w`)
	for _, text := range c.side("before") {
		for document := range strings.SplitSeq(text, "\n---") {
			if strings.Contains(document, "name: "+controller) {
				args = append(args, flags.FindAllString(document, -1)...)
			}
		}
	}
	return args
}

func (f flux) deploy(t *testing.T, on *stack, r *repository) {
	if r.pushes == 1 {
		on.shell(t, r.dir, `kubectl apply --server-side --field-manager kustomize-controller -f "$1"`, bootstrap)
		require.Eventually(t, func() bool { return len(on.objectsOf(r.testCase).ofKind("Kustomization")) > 0 }, patience, pollInterval)
	}
	reconcile := func(kinds ...string) objects {
		asked, token := on.objectsOf(r.testCase).ofKind(kinds...), time.Now().Format(time.RFC3339Nano)
		on.annotate(t, asked, requestedAt, token)
		return on.settle(t, r.testCase, func(now objects) string {
			for _, o := range now.ofKind("GitRepository", "HelmChart", "Kustomization", "HelmRelease") {
				wasAsked := slices.ContainsFunc(asked, func(a object) bool { return a.GetUID() == o.GetUID() })
				// kustomize-controller takes the annotation off the objects that it applies.
				isDue := wasAsked && o.text("status", "lastHandledReconcileAt") != token && o.GetAnnotations()[requestedAt] != ""
				if !isSuspended(o) && (isDue || isReconciling(o) || dependencyOf(o, now) == mayGoOn) {
					return o.id()
				}
			}
			return ""
		})
	}
	// The new artifact alone sets the others off, so that they race as they do in a real cluster.
	reconcile("GitRepository")
	on.rounds(r.testCase, func() objects { return reconcile("Kustomization", "HelmRelease") })
}

func isSuspended(o object) bool { return o.text("spec", "suspend") == "true" }

func isReconciling(o object) bool {
	ready := o.condition("Ready")
	return ready.Status == "" || ready.Status == metav1.ConditionUnknown || ready.ObservedGeneration != o.GetGeneration() ||
		o.GetDeletionTimestamp() != nil && ready.Status == metav1.ConditionTrue
}

// waiting is why an object's dependency is not ready.
type waiting int

const (
	noWait waiting = iota
	// mayGoOn is for one that has become ready since Flux looked.
	mayGoOn
	suspended
	stuck
)

func dependencyOf(o object, all objects) waiting {
	ready := o.condition("Ready")
	if ready.Reason != "DependencyNotReady" {
		return noWait
	}
	for _, other := range all.ofKind(o.GetKind()) {
		if !strings.Contains(ready.Message, "'"+other.GetNamespace()+"/"+other.GetName()+"'") {
			continue
		}
		if isSuspended(other) {
			return suspended
		} else if other.condition("Ready").Status == metav1.ConditionTrue {
			return mayGoOn
		}
	}
	return stuck
}

func (flux) failure(of objects) string {
	for _, o := range of.ofKind("Kustomization", "HelmRelease") {
		if ready := o.condition("Ready"); ready.Status != metav1.ConditionTrue && !isSuspended(o) && dependencyOf(o, of) != suspended {
			return fmt.Sprintf("%s: %s: %s", o.id(), ready.Reason, ready.Message)
		}
	}
	return ""
}
