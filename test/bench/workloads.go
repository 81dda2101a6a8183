package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

type workload struct {
	name              string
	prepare           func() error
	ours, peer, floor command
	latency           time.Duration
}

func (l *lab) workloads() []workload {
	small := filepath.Join(l.plugin, "examples", "shop-")
	large, other, definitions := l.generated("large", 120, 60, 0.5), l.generated("wide", 50, 600, 0.2), l.generated("long", 10, 7000, 0.05)
	if l.charts != "" {
		pair := func(name, old, next string) charts {
			path := filepath.Join(l.charts, name) + "-"
			return charts{name: name + " " + old + " to " + next, old: path + old, next: path + next, write: func() error { return nil }}
		}
		large, other = pair("kube-prometheus-stack", "70.0.0", "75.0.0"), pair("argo-cd", "7.0.0", "8.0.0")
		definitions = pair("prometheus-operator-crds", "21.0.0", "25.0.1")
	}
	threeWay := l.upgrade("large", large, "three-way, 20 ms a request", "--three-way-merge")
	threeWay.latency = 20 * time.Millisecond
	same := large
	same.name, same.next = strings.Split(large.name, " to ")[0], large.old
	renamed := l.generated("renamed", 500, 20, 0)
	all := []workload{
		l.upgrade("small", charts{name: "small chart", old: small + "1.0.0", next: small + "1.1.0", write: func() error { return nil }}, "stored"),
		l.upgrade("large", large, "stored"), l.upgrade("large", same, "no change"), threeWay, l.upgrade("other", other, "stored"),
		local(definitions), l.batch(small, 50), local(renamed, "--find-renames", "0.5"),
	}
	for _, growing := range []charts{
		l.generated("objects", 1000, 5, 0.2), l.generated("objects", 10_000, 5, 0.2),
		l.generated("all", 1, 10_000, 1), l.generated("all", 1, 100_000, 1), l.generated("few", 1, 10_000, 0.001), l.generated("few", 1, 100_000, 0.001),
	} {
		// helm-diff does not finish the largest of these.
		w := local(growing)
		w.peer = nil
		all = append(all, w)
	}
	return all
}

type charts struct {
	name, old, next string
	write           func() error
}

// generated is two charts of ConfigMaps, with this share of the lines changed. With none, the objects are renamed.
func (l *lab) generated(label string, objects, lines int, changed float64) charts {
	c := charts{name: fmt.Sprintf("%d × %d lines, %g%% changed", objects, lines, 100*changed)}
	if changed == 0 {
		c.name = fmt.Sprintf("%d objects renamed", objects)
	}
	c.old, c.next = fmt.Sprint(label, objects, "-", lines, "-old"), fmt.Sprint(label, objects, "-", lines, "-new")
	c.write = func() (err error) {
		for _, dir := range []string{c.old, c.next} {
			var text strings.Builder
			for i := range objects {
				name := fmt.Sprint("object-", i)
				if changed == 0 && dir == c.next {
					name += "-renamed"
				}
				fmt.Fprintf(&text, "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\ndata:\n  text: |\n", name)
				for j := range lines {
					fmt.Fprintf(&text, "    line %d of %d: %t\n", j, i, changed > 0 && dir == c.next && j%int(1/changed) == 0)
				}
			}
			err = errors.Join(err, l.write(dir+"/Chart.yaml", "{apiVersion: v2, name: generated, version: 1.0.0}"), l.write(dir+"/templates/all.yaml", text.String()))
		}
		return err
	}
	return c
}

func both(arguments ...string) (ours, peer command) {
	return append(command{"helm", "diff2"}, arguments...), append(command{"helm", "diff"}, arguments...)
}

func (l *lab) install(release, chart string) error {
	// No Job ever finishes here, so hooks stay off.
	_, err := l.time(command{"helm", "upgrade", "--install", release, chart, "-n", release, "--create-namespace", "--no-hooks"}, false, 0)
	return err
}

func (l *lab) upgrade(release string, c charts, how string, flags ...string) workload {
	w := workload{name: c.name + ", " + how, floor: command{"helm", "template", release, c.next, "-n", release}}
	w.prepare = func() error { return errors.Join(c.write(), l.install(release, c.old)) }
	w.ours, w.peer = both(append([]string{"upgrade", release, c.next, "-n", release}, flags...)...)
	return w
}

func local(c charts, flags ...string) workload {
	w := workload{name: "local, " + c.name, prepare: c.write, floor: command{"helm", "template", c.next}}
	w.ours, w.peer = both(append([]string{"local", c.old, c.next}, flags...)...)
	return w
}

func (l *lab) batch(chart string, releases int) workload {
	return workload{
		name: fmt.Sprintf("batch of %d, against helmfile diff", releases),
		ours: command{"helm", "diff2", "batch", "helmfile.yaml"}, peer: command{"helmfile", "diff", "--skip-deps"},
		prepare: func() (err error) {
			// One list is both a batch file and a helmfile.
			list := "releases:\n"
			for i := range releases {
				list += fmt.Sprintf("  - {name: r%[1]d, namespace: r%[1]d, chart: %s1.1.0}\n", i, chart)
				err = errors.Join(err, l.install(fmt.Sprint("r", i), chart+"1.0.0"))
			}
			return errors.Join(err, l.write("helmfile.yaml", list))
		},
	}
}
