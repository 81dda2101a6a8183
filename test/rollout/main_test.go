// Package rollout holds plans against what Kubernetes' own controllers and scheduler make of the real `helm upgrade`.
// Only the nodes are stand-ins. scripts/test-rollouts runs it.
//
// No verdict goes by the clock. The nodes move only when the controllers have done all that they can, so a pod is always
// slower to start than a controller is to act, however busy the machine. What is seen at those moments is the harm.
package rollout

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// world is the control plane and the programs, which all trials share.
type world struct {
	dir, plugin, kubeconfig string
	// api asks the server, and watched answers from watches, which may lag.
	api     client.Client
	watched client.Reader
	// wakers holds a channel for each namespace, which is told of every event there.
	wakers sync.Map
}

func newWorld(t *testing.T) *world {
	assets := os.Getenv("KUBEBUILDER_ASSETS")
	for _, program := range []string{filepath.Join(assets, "kube-controller-manager"), filepath.Join(assets, "kube-scheduler"), helmOf(3), helmOf(4)} {
		require.FileExists(t, program, "run these tests with scripts/test-rollouts")
	}
	log.SetLogger(logr.Discard())
	// The control plane lives for minutes, and has more use for processor time than for memory.
	t.Setenv("GOGC", "400")
	w := &world{dir: t.TempDir()}
	w.plugin, w.kubeconfig = filepath.Join(w.dir, "diff2"), filepath.Join(w.dir, "kubeconfig")
	built, err := exec.Command("go", "build", "-o", w.plugin, "../..").CombinedOutput()
	require.NoError(t, err, "%s", built)

	plane := &envtest.Environment{UseExistingCluster: new(false), ControlPlaneStartTimeout: 5 * time.Minute, ControlPlaneStopTimeout: time.Minute}
	plane.ControlPlane.GetAPIServer().Configure().Set("disable-admission-plugins", "ServiceAccount,TaintNodesByCondition").
		Set("service-cluster-ip-range", "10.96.0.0/16").Set("enable-priority-and-fairness", "false").Set("bind-address", "127.0.0.1")
	config, err := plane.Start()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, plane.Stop()) })
	require.NoError(t, os.WriteFile(w.kubeconfig, plane.KubeConfig, 0o600))

	w.start(t, filepath.Join(assets, "kube-scheduler"))
	w.start(t, filepath.Join(assets, "kube-controller-manager"), "--pvclaimbinder-sync-period=5s",
		"--controllers=deployment,replicaset,statefulset,daemonset,endpointslice,disruption,garbagecollector,persistentvolume-binder,pvc-protection")
	w.api, err = client.New(config, client.Options{})
	require.NoError(t, err)
	w.watch(t, config)
	return w
}

func helmOf(major int) string { return os.Getenv(fmt.Sprint("DIFF2_HELM", major)) }

// start runs a part of the control plane until the test ends. It listens on no port.
func (w *world) start(t *testing.T, program string, flags ...string) {
	shared := []string{"--kubeconfig=" + w.kubeconfig, "--leader-elect=false", "--secure-port=0", "--kube-api-qps=500", "--kube-api-burst=500"}
	command := exec.CommandContext(t.Context(), program, append(shared, flags...)...)
	require.NoError(t, command.Start())
	t.Cleanup(func() {
		_ = command.Wait() // It is killed.
		require.False(t, command.ProcessState.Exited(), "%s has ended by itself", program)
	})
}

func (w *world) watch(t *testing.T, config *rest.Config) {
	watches, err := cache.New(config, cache.Options{DefaultTransform: cache.TransformStripManagedFields(), DefaultUnsafeDisableDeepCopy: new(true)})
	require.NoError(t, err)
	wake := func(object any) {
		if object, is := object.(client.Object); is {
			w.wake(object.GetNamespace())
		}
	}
	for _, kind := range watchedKinds() {
		informer, err := watches.GetInformer(t.Context(), kind)
		require.NoError(t, err)
		_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: wake, DeleteFunc: wake, UpdateFunc: func(_, object any) { wake(object) }})
		require.NoError(t, err)
	}
	ended := make(chan error)
	go func() { ended <- watches.Start(t.Context()) }()
	t.Cleanup(func() {
		if err := <-ended; !errors.Is(err, context.Canceled) {
			require.NoError(t, err)
		}
	})
	require.True(t, watches.WaitForCacheSync(t.Context()))
	w.watched = watches
}

func (w *world) events(namespace string) chan struct{} {
	waker, _ := w.wakers.LoadOrStore(namespace, make(chan struct{}, 1))
	events, _ := waker.(chan struct{})
	return events
}

func (w *world) wake(namespace string) {
	select {
	case w.events(namespace) <- struct{}{}:
	default:
	}
}
