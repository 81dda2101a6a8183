package rollout

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	core "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/helm-diff2/helm-diff2/plan"
)

// trial is one scenario, in a namespace and on nodes of its own.
type trial struct {
	*world
	t                 *testing.T
	scenario          scenario
	namespace, folder string
	// before is the state from which the upgrade starts, and now the last in which the controllers were at rest.
	before, now *state

	// The rest is what its nodes remember.
	given    map[types.UID]given
	provided map[types.UID]bool
	// sharedByChance says that a pod could start only as it was put beside another with the same ReadWriteOnce volume.
	sharedByChance bool
	counter        int
}

// install deploys the old chart, and runs it until all its pods are ready.
func (w *world) install(t *testing.T, s scenario) *trial {
	tr := &trial{
		world: w, t: t, scenario: s, namespace: fmt.Sprintf("t%08x", rand.Uint32()), folder: t.TempDir(),
		given: map[types.UID]given{}, provided: map[types.UID]bool{},
	}
	require.NoError(t, w.api.Create(t.Context(), &core.Namespace{ObjectMeta: metav1.ObjectMeta{Name: tr.namespace}}))
	t.Cleanup(tr.clear)
	tr.addNodes(s.Nodes)
	tr.write("old", s.Old)
	tr.write("new", s.New)
	install := "helm install r old --disable-openapi-validation"
	if s.ScaledTo > 0 {
		// A server-side apply would fail on the field.
		install += map[int]string{4: " --server-side=false"}[s.Helm]
		install += fmt.Sprintf("; kubectl -n %s scale %s --replicas %d", tr.namespace, s.Old.Workloads[0].id(), s.ScaledTo)
	}
	output, err := tr.shell(install)
	require.NoError(t, err, "%s\n%s", output, s)
	tr.runToEnd()
	for _, r := range tr.now.rollouts() {
		require.True(t, r.finished, "the old chart does not run: %s\n%s", r.name, s)
	}
	return tr
}

func (tr *trial) write(name string, c chart) {
	folder := filepath.Join(tr.folder, name)
	// Each document starts with a comment, as Helm takes a manifest that starts with a brace for one of JSON.
	template := "#\n" + strings.Join(c.documents(), "\n---\n#\n") + "\n"
	require.NoError(tr.t, os.MkdirAll(filepath.Join(folder, "templates"), 0o700))
	require.NoError(tr.t, os.WriteFile(filepath.Join(folder, "Chart.yaml"), []byte("{apiVersion: v2, name: app, version: 1.0.0}"), 0o600))
	require.NoError(tr.t, os.WriteFile(filepath.Join(folder, "templates", "all.yaml"), []byte(template), 0o600))
}

// prepare makes a chart that of the next upgrade.
func (tr *trial) prepare(next chart) {
	if hasUpgraded := tr.before != nil; hasUpgraded {
		tr.scenario.Old = tr.scenario.New
	}
	tr.scenario.New = next
	tr.write("new", next)
}

// upgrade runs the real one to its end. The error is Helm's.
func (tr *trial) upgrade() (sighting, error) {
	tr.before, tr.sharedByChance = tr.now, false
	if output, err := tr.shell("helm upgrade r new"); err != nil {
		return sighting{}, fmt.Errorf("%w: %s", err, output)
	}
	return tr.harmBetween(tr.before, tr.runToEnd()), nil
}

func (tr *trial) plan(words ...string) plan.Release {
	var complaints bytes.Buffer
	command := tr.command(tr.plugin, append(words, "--output", "plan")...)
	command.Stderr = &complaints
	output, _ := command.Output() // A blocker gives a status too, and the plan tells which.
	read, err := plan.Read(bytes.NewReader(output))
	require.NoError(tr.t, err, complaints.String())
	require.NotEqual(tr.t, plan.Failed, read.Releases[0].Status, read.Releases[0].Error)
	return read.Releases[0]
}

func (tr *trial) shell(script string) (string, error) {
	output, err := tr.command("bash", "-euo", "pipefail", "-c", script).CombinedOutput()
	return string(output), err
}

func (tr *trial) command(program string, words ...string) *exec.Cmd {
	command, helm := exec.CommandContext(tr.t.Context(), program, words...), helmOf(tr.scenario.Helm)
	command.Dir, command.Env = tr.folder, []string{
		"PATH=" + strings.Join([]string{filepath.Dir(helm), os.Getenv("KUBEBUILDER_ASSETS"), os.Getenv("PATH")}, ":"),
		"GOGC=400", "HOME=" + tr.dir, "KUBECONFIG=" + tr.kubeconfig, "HELM_BIN=" + helm, "HELM_NAMESPACE=" + tr.namespace,
	}
	return command
}

// clear leaves the namespace itself, as its controller would ask about every kind.
func (tr *trial) clear() {
	ctx := context.WithoutCancel(tr.t.Context())
	assert.NoError(tr.t, tr.api.DeleteAllOf(ctx, &core.Node{}, client.MatchingLabels{poolLabel: tr.namespace}))
	for _, kind := range watchedKinds() {
		assert.NoError(tr.t, tr.api.DeleteAllOf(ctx, kind, client.InNamespace(tr.namespace), client.GracePeriodSeconds(0)))
	}
}

// next returns a number that the trial has not used.
func (tr *trial) next() int {
	tr.counter++
	return tr.counter
}
