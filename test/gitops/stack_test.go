package gitops

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// stack is a control plane and a git server, for some cases.
type stack struct {
	*watcher
	dir, kubeconfig, repositories string
}

func startStack(t *testing.T, cases []testCase) *stack {
	interfaces, err := net.Interfaces()
	require.NoError(t, err)
	for _, one := range interfaces {
		reachesOut := one.Flags&net.FlagUp != 0 && one.Flags&net.FlagLoopback == 0
		require.False(t, reachesOut, "the controllers listen on fixed ports and fetch what a case names; scripts/test-gitops gives them a network with only loopback")
	}
	ctrllog.SetLogger(klog.Background().V(4))
	plane := &envtest.Environment{ControlPlaneStartTimeout: 5 * time.Minute, ControlPlaneStopTimeout: time.Minute}
	// With no route, the API server cannot find an address to tell of by itself.
	plane.ControlPlane.GetAPIServer().Configure().Set("advertise-address", "192.0.2.1").Set("endpoint-reconciler-type", "none").
		Set("service-cluster-ip-range", "10.96.0.0/16")
	config, err := plane.Start()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, plane.Stop()) })
	s := &stack{dir: t.TempDir(), repositories: t.TempDir()}
	s.kubeconfig = filepath.Join(s.dir, "kubeconfig")
	require.NoError(t, os.WriteFile(s.kubeconfig, plane.KubeConfig, 0o600))
	s.watcher = watch(t, config, cases)
	// These finish a deletion. No controller makes pods: the watcher marks workloads as ready in their place.
	s.daemon(t, nil, asset("kube-controller-manager"), "--kubeconfig", s.kubeconfig, "--secure-port=0", "--leader-elect=false",
		"--controllers=garbagecollector,namespace,pvc-protection,pv-protection")
	s.serveGit(t)
	return s
}

func asset(name string) string { return filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), name) }

// searchPath has Helm 4 and kubectl.
func searchPath() string {
	return strings.Join([]string{filepath.Dir(os.Getenv("DIFF2_HELM4")), os.Getenv("KUBEBUILDER_ASSETS"), os.Getenv("PATH")}, ":")
}

func (s *stack) environment() []string {
	return []string{"PATH=" + searchPath(), "HOME=" + s.dir, "TMPDIR=" + s.dir, "KUBECONFIG=" + s.kubeconfig}
}

// daemon runs a program until the test ends. Its log is added to a file in DIFF2_GITOPS_KEEP.
func (s *stack) daemon(t *testing.T, env []string, program string, args ...string) {
	var log bytes.Buffer
	command := exec.Command(program, args...)
	command.Dir, command.Env, command.Stdout, command.Stderr, command.WaitDelay = s.dir, append(s.environment(), env...), &log, &log, time.Second
	require.NoError(t, command.Start())
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	t.Cleanup(func() {
		select {
		case err := <-ended:
			t.Errorf("%s ended early: %v\n%s", command, err, &log)
		default:
			assert.NoError(t, command.Process.Kill())
			<-ended
		}
		if dir := os.Getenv("DIFF2_GITOPS_KEEP"); dir != "" && t.Failed() {
			writeFiles(t, dir, map[string]string{filepath.Base(program) + ".log": log.String()})
		}
	})
}

// serveGit serves the repositories as http://127.0.0.1:8701/NAME.git and as git://127.0.0.1/NAME.
func (s *stack) serveGit(t *testing.T) {
	programs, err := exec.Command("git", "--exec-path").Output()
	require.NoError(t, err)
	dir := strings.TrimSpace(string(programs))
	s.daemon(t, nil, filepath.Join(dir, "git-daemon"), "--listen=127.0.0.1", "--reuseaddr", "--export-all", "--base-path="+s.repositories)
	backend := &cgi.Handler{
		Path: filepath.Join(dir, "git-http-backend"), Env: []string{"GIT_PROJECT_ROOT=" + s.repositories, "GIT_HTTP_EXPORT_ALL=1"}, Stderr: io.Discard,
	}
	listener, err := net.Listen("tcp", "127.0.0.1:8701")
	require.NoError(t, err)
	server := &http.Server{Handler: backend}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { assert.NoError(t, server.Close()) })
}

// shell runs a script, which may call kubectl, and returns its output.
func (s *stack) shell(t *testing.T, dir, script string, args ...string) string {
	command := exec.Command("sh", append([]string{"-ec", script, "sh"}, args...)...)
	command.Dir, command.Env = dir, s.environment()
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s: %s", script, output)
	return string(output)
}

// awaitPort returns when a controller has come up.
func awaitPort(t *testing.T, address string) {
	require.Eventually(t, func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	}, patience, pollInterval, "nothing listens on %s", address)
}
