// Package e2e drives the built plugin through the real Helm 3 and 4, against a real etcd and
// kube-apiserver on loopback. scripts/test installs those programs and runs it.
package e2e

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// world is set up once by TestMain, and not changed afterwards.
var world struct {
	// root is the checkout, plugin the folder of the built plugin, and binary its program.
	root, plugin, binary string
	dir, kubeconfig      string
	config               *rest.Config
	client               *dynamic.DynamicClient
	helm3, helm4         helmProgram
	// ports and addresses count the node ports and cluster addresses that tests have taken.
	ports, addresses atomic.Int32
}

func TestMain(m *testing.M) {
	flag.Parse()
	if testing.Short() {
		return
	}
	if err := runSuite(m); err != nil {
		fmt.Fprintln(os.Stderr, "e2e:", err)
		os.Exit(1)
	}
}

func runSuite(m *testing.M) (err error) {
	if os.Getenv("DIFF2_HELM3") == "" || os.Getenv("DIFF2_HELM4") == "" || os.Getenv("KUBEBUILDER_ASSETS") == "" {
		return errors.New("DIFF2_HELM3, DIFF2_HELM4 or KUBEBUILDER_ASSETS is not set; run these tests with scripts/test")
	}
	if world.dir, err = os.MkdirTemp("", "diff2-e2e-"); err != nil {
		return err
	}
	defer os.RemoveAll(world.dir)
	if err := buildPlugin(); err != nil {
		return err
	}
	world.helm3, world.helm4 = helmProgram{3, os.Getenv("DIFF2_HELM3")}, helmProgram{4, os.Getenv("DIFF2_HELM4")}
	plane, err := startCluster()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, plane.Stop()) }()
	if m.Run() != 0 {
		return errors.New("tests failed")
	}
	return checkAuditLog()
}

func buildPlugin() (err error) {
	if world.root, err = filepath.Abs("../.."); err != nil {
		return err
	}
	world.plugin = filepath.Join(world.dir, "plugin")
	world.binary = filepath.Join(world.plugin, "bin", "diff2")
	build := exec.Command("go", "build", "-o", world.binary, ".")
	// Under -race, the program is watched too.
	if info, found := debug.ReadBuildInfo(); found && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		build.Args = slices.Insert(build.Args, 2, "-race")
	}
	build.Dir, build.Stderr = world.root, os.Stderr
	if err := build.Run(); err != nil {
		return err
	}
	return exec.Command("cp", filepath.Join(world.root, "plugin.yaml"), filepath.Join(world.root, "plugin.complete"), world.plugin).Run()
}

func startCluster() (*envtest.Environment, error) {
	policy := filepath.Join(world.dir, "audit.yaml")
	err := os.WriteFile(policy, []byte(`{"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"], "rules": [
		{"level": "None", "users": ["system:apiserver"]},
		{"level": "Metadata", "verbs": ["create", "update", "patch", "delete", "deletecollection"]}]}`), 0o600)
	if err != nil {
		return nil, err
	}
	plane := &envtest.Environment{
		CRDDirectoryPaths:        []string{"testdata/gadgets.yaml"},
		ControlPlaneStartTimeout: 2 * time.Minute, ControlPlaneStopTimeout: time.Minute,
	}
	// With aggregator routing, a webhook whose Service has no endpoints fails at once, and no connection is made.
	plane.ControlPlane.GetAPIServer().Configure().Set("enable-aggregator-routing", "true").Set("audit-policy-file", policy).Set("audit-log-path", filepath.Join(world.dir, "audit.log")).
		Set("audit-log-maxsize", "0").Set("service-cluster-ip-range", "10.96.0.0/16").Set("service-node-port-range", "30000-42767")
	if world.config, err = plane.Start(); err != nil {
		return nil, err
	}
	world.kubeconfig, world.client = filepath.Join(world.dir, "kubeconfig"), dynamic.NewForConfigOrDie(world.config)
	return plane, os.WriteFile(world.kubeconfig, plane.KubeConfig, 0o600)
}
