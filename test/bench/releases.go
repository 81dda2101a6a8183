package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

func releaseColumns() []string {
	return []string{"workload", "helm-diff2", "helm-diff", "`helm template`", "times as fast", "times its memory", "times `helm template`'s CPU", "API server"}
}

// release is a plan of one release, by both plugins.
type release struct {
	prepare              func() error
	ours, peer, template command
	by                   route
}

func (l *lab) releaseRows() []row {
	large, definitions := l.generated("large", 120, 60, 0.5), l.generated("long", 10, 7000, 0.05)
	others := []charts{l.generated("wide", 50, 600, 0.2)}
	if l.charts != "" {
		large, definitions = l.published("kube-prometheus-stack", "70.0.0", "75.0.0"), l.published("prometheus-operator-crds", "21.0.0", "25.0.1")
		others = []charts{
			l.published("argo-cd", "7.0.0", "8.0.0"), l.published("harbor", "1.15.0", "1.18.0"), l.published("postgresql", "15.5.0", "16.5.0"),
			l.published("traefik", "33.0.0", "37.0.0"), l.published("keda", "2.16.0", "2.19.0"), l.published("grafana", "8.5.0", "10.0.0"),
			l.published("redis", "19.0.0", "21.0.0"), l.published("ingress-nginx", "4.11.8", "4.13.0"),
		}
	}
	rows := []row{l.releaseRow("small chart, stored", l.upgrade("small", l.small()))}
	for i, c := range append(others, large) {
		name := fmt.Sprint("release-", i)
		rows = append(rows, l.releaseRow(c.name+", stored", l.upgrade(name, c)), l.releaseRow(c.name+", three-way", l.upgrade(name, c, "--three-way-merge")))
	}
	name, same := fmt.Sprint("release-", len(others)), large
	same.next = large.old
	remote := l.upgrade(name, large, "--three-way-merge")
	remote.by = route{proxied: true, latency: 20 * time.Millisecond}
	renamed := l.generated("renamed", 500, 20, 0)
	rows = append(rows,
		l.releaseRow(large.name+", three-way, 20 ms a request", remote),
		l.releaseRow(strings.Split(large.name, " to ")[0]+", no change", l.upgrade(name, same)),
		l.releaseRow("local, "+definitions.name, local(definitions)),
		l.releaseRow("local, "+renamed.name, local(renamed, "--find-renames", "0.5")))
	for _, growing := range []charts{
		l.generated("objects", 1000, 5, 0.2), l.generated("objects", 10_000, 5, 0.2),
		l.generated("all", 1, 10_000, 1), l.generated("all", 1, 100_000, 1), l.generated("few", 1, 10_000, 0.001), l.generated("few", 1, 100_000, 0.001),
	} {
		// helm-diff does not finish the largest of these.
		r := local(growing)
		r.peer = nil
		rows = append(rows, l.releaseRow("local, "+growing.name, r))
	}
	return rows
}

func both(arguments ...string) (ours, peer command) {
	return append(command{"helm", "diff2"}, arguments...), append(command{"helm", "diff"}, arguments...)
}

// install leaves out what needs a running pod: hooks, and the webhooks and APIs that a chart's pods would serve.
func (l *lab) install(name, chart string) error {
	return l.run(
		command{"helm", "upgrade", "--install", name, chart, "-n", name, "--create-namespace", "--no-hooks"},
		command{"kubectl", "delete", "apiservices,validatingwebhookconfigurations,mutatingwebhookconfigurations", "-l", "app.kubernetes.io/managed-by=Helm"})
}

func (l *lab) upgrade(name string, c charts, flags ...string) release {
	r := release{template: command{"helm", "template", name, c.next, "-n", name}}
	r.prepare = func() error { return errors.Join(c.write(), l.install(name, c.old)) }
	r.ours, r.peer = both(append([]string{"upgrade", name, c.next, "-n", name}, flags...)...)
	return r
}

func local(c charts, flags ...string) release {
	r := release{prepare: c.write, template: command{"helm", "template", c.next}}
	r.ours, r.peer = both(append([]string{"local", c.old, c.next}, flags...)...)
	return r
}

func (l *lab) releaseRow(name string, r release) row {
	if l.peer == "" {
		r.peer = nil
	}
	return row{name: name, cells: func() ([]string, error) {
		if err := r.prepare(); err != nil {
			return nil, err
		}
		measured, err := l.medians(l.runs, r.by, r.ours, r.peer, r.template)
		if err != nil {
			return nil, err
		}
		ours, peer, template := measured[0], measured[1], measured[2]
		server, err := l.serverCell(r)
		return []string{ours.String(), peer.String(), template.String(), ratio(peer.Seconds, ours.Seconds), ratio(ours.MiB, peer.MiB), ratio(ours.CPU, template.CPU), server}, err
	}}
}

// serverCell tells of the median of three runs through the proxy.
func (l *lab) serverCell(r release) (string, error) {
	var runs []traffic
	for range 3 {
		if _, err := l.time(r.ours, route{proxied: true, latency: r.by.latency}); err != nil || l.proxy.traffic().requests == 0 {
			return "", err
		}
		runs = append(runs, l.proxy.traffic())
	}
	slices.SortFunc(runs, func(a, b traffic) int { return int(a.waited - b.waited) })
	return fmt.Sprintf("%.3f s, %d requests", runs[1].waited.Seconds(), runs[1].requests), nil
}

// ratio is empty where one of the two was not measured.
func ratio(a, b float64) string {
	if a == 0 || b == 0 {
		return ""
	}
	return fmt.Sprintf("%.2f", a/b)
}
