package main

import (
	"encoding/json"
	"errors"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

type command []string

// lab is a control plane, a proxy before it, and a Helm home with both plugins.
type lab struct {
	options
	dir   string
	plane *envtest.Environment
	proxy *proxy
	// repository serves charts, once a workload needs it.
	repository *httptest.Server
}

func newLab(o options) (l *lab, err error) {
	l = &lab{options: o, plane: &envtest.Environment{ControlPlaneStartTimeout: time.Minute}}
	for _, path := range []*string{&l.plugin, &l.helm, &l.peer, &l.flate, &l.charts} {
		if *path != "" {
			if *path, err = filepath.Abs(*path); err != nil {
				return nil, err
			}
		}
	}
	if l.dir, err = os.MkdirTemp("", "diff2-bench-"); err != nil {
		return nil, err
	}
	l.plane.ControlPlane.GetAPIServer().Configure().Set("service-cluster-ip-range", "10.96.0.0/16").
		// Otherwise the API server does not start on a machine that has only loopback.
		Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	config, err := l.plane.Start()
	if err != nil {
		return nil, err
	}
	if l.proxy, err = startProxy(config); err == nil {
		err = errors.Join(
			l.write("direct", string(l.plane.KubeConfig)),
			l.write("proxied", `{apiVersion: v1, kind: Config, current-context: c, contexts: [{name: c, context: {cluster: c, user: u}}],
  clusters: [{name: c, cluster: {server: "`+l.proxy.URL+`", insecure-skip-tls-verify: true}}], users: [{name: u, user: {token: t}}]}`),
			l.write("plugins/diff/plugin.yaml", "{name: diff, version: 3.15.11, platformCommand: [{command: '"+l.peer+"'}]}"),
			os.Symlink(l.plugin, filepath.Join(l.dir, "plugins", "diff2")), os.Symlink(l.helm, filepath.Join(l.dir, "helm")))
	}
	if err != nil {
		return nil, errors.Join(err, l.close())
	}
	return l, nil
}

func (l *lab) close() error {
	if l.proxy != nil {
		l.proxy.Close()
	}
	if l.repository != nil {
		l.repository.Close()
	}
	return errors.Join(l.plane.Stop(), os.RemoveAll(l.dir))
}

func (l *lab) write(name, text string) error {
	path := filepath.Join(l.dir, name)
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
}

// route is the way to the API server: straight, or through the proxy, which counts requests and may delay each.
type route struct {
	proxied bool
	latency time.Duration
}

// run runs commands that set a workload up.
func (l *lab) run(commands ...command) error {
	for _, c := range commands {
		if _, err := l.time(c, route{}); err != nil {
			return err
		}
	}
	return nil
}

func (l *lab) time(c command, by route) (s sample, err error) {
	self, err := os.Executable()
	if err != nil || c == nil {
		return s, err
	}
	kubeconfig := "direct"
	if by.proxied {
		kubeconfig = "proxied"
	}
	l.proxy.reset(by.latency)
	run := exec.Command(self, append([]string{"--"}, c...)...)
	run.Dir, run.Stderr = l.dir, os.Stderr
	run.Env = []string{
		"PATH=" + l.dir + ":" + os.Getenv("KUBEBUILDER_ASSETS") + ":" + os.Getenv("PATH"), "HOME=" + l.dir, "HELM_PLUGINS=" + filepath.Join(l.dir, "plugins"),
		"KUBECONFIG=" + filepath.Join(l.dir, kubeconfig), "HELMFILE_UPGRADE_NOTICE_DISABLED=true",
	}
	output, err := run.Output()
	if err == nil {
		err = json.Unmarshal(output, &s)
	}
	return s, err
}
