package main

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

func batchColumns() []string {
	return []string{"workload", "helm-diff2", "against", "which takes", "times its time", "times its CPU"}
}

// batch is a plan of many releases, and a command to hold it against.
type batch struct {
	name, against string
	prepare       func() error
	ours, other   command
	by            route
}

func (l *lab) batchRows() (rows []row) {
	batches := []batch{l.againstHelmfileDiff(50), l.fromHelmfile(50), l.chain(2000, 500), l.farChain(50), l.oneIndex(8)}
	for _, releases := range []int{50, 500} {
		batches = append(batches, l.pullRequest(releases), l.flux(releases), l.argoCD(releases))
	}
	if l.flate != "" {
		batches = append(batches, l.againstFlate(50, "one"), l.againstFlate(50, "all"))
	}
	for _, b := range batches {
		rows = append(rows, row{name: b.name, cells: func() ([]string, error) { return l.batchCells(b) }})
	}
	return rows
}

func (l *lab) batchCells(b batch) ([]string, error) {
	if err := b.prepare(); err != nil {
		return nil, err
	}
	// Some of these take a minute.
	measured, err := l.medians(min(l.runs, 3), b.by, b.ours, b.other)
	if err != nil {
		return nil, err
	}
	ours, other := measured[0], measured[1]
	return []string{ours.String(), b.against, other.String(), ratio(ours.Seconds, other.Seconds), ratio(ours.CPU, other.CPU)}, nil
}

// installedList installs releases of the small chart, and writes a list of them that is both a batch file and a helmfile.
func (l *lab) installedList(releases int) (err error) {
	list := "releases:\n"
	for i := range releases {
		list += fmt.Sprintf("  - {name: r%[1]d, namespace: r%[1]d, chart: %s}\n", i, l.small().next)
		err = errors.Join(err, l.install(fmt.Sprint("r", i), l.small().old))
	}
	return errors.Join(err, l.write("helmfile.yaml", list))
}

func (l *lab) againstHelmfileDiff(releases int) batch {
	b := batch{
		name: fmt.Sprintf("a list of %d releases", releases), against: "`helmfile diff` with helm-diff",
		prepare: func() error { return l.installedList(releases) }, ours: command{"helm", "diff2", "batch", "helmfile.yaml"},
	}
	if l.peer != "" {
		b.other = command{"helmfile", "diff", "--skip-deps"}
	}
	return b
}

func (l *lab) fromHelmfile(releases int) batch {
	return batch{
		name: fmt.Sprintf("`--helmfile`, %d releases", releases), against: "the same as a list",
		prepare: func() error { return l.installedList(releases) },
		ours:    command{"helm", "diff2", "batch", "--helmfile", "helmfile.yaml"}, other: command{"helm", "diff2", "batch", "helmfile.yaml"},
	}
}

// farChain is upgrades of which each needs the one before it, on a cluster that is far away.
func (l *lab) farChain(releases int) batch {
	list := "releases:\n  - {name: r0, namespace: r0, chart: " + l.small().next + "}\n"
	for i := 1; i < releases; i++ {
		list += fmt.Sprintf("  - {name: r%[1]d, namespace: r%[1]d, chart: %[2]s, needs: [r%[3]d/r%[3]d]}\n", i, l.small().next, i-1)
	}
	return batch{
		name: fmt.Sprintf("a chain of %d `needs`, 50 ms a request", releases), against: "the same with no `needs`",
		prepare: func() error { return errors.Join(l.installedList(releases), l.write("far.yaml", list)) },
		ours:    command{"helm", "diff2", "batch", "far.yaml"}, other: command{"helm", "diff2", "batch", "helmfile.yaml"},
		by: route{proxied: true, latency: 50 * time.Millisecond},
	}
}

// chain is first installs of the small chart, of which each needs the one before it.
func (l *lab) chain(long, short int) batch {
	file := func(releases int) string { return fmt.Sprintf("chain-%d.yaml", releases) }
	write := func(releases int) error {
		var list strings.Builder
		list.WriteString("releases:\n")
		for i := range releases {
			fmt.Fprintf(&list, "  - name: c%[1]d\n    namespace: c%[1]d\n    chart: %s\n", i, l.small().next)
			if i > 0 {
				fmt.Fprintf(&list, "    needs: [c%[1]d/c%[1]d]\n", i-1)
			}
		}
		return l.write(file(releases), list.String())
	}
	return batch{
		name: fmt.Sprintf("a chain of %d `needs`", long), against: fmt.Sprintf("a chain of %d", short),
		prepare: func() error { return errors.Join(write(long), write(short)) },
		ours:    command{"helm", "diff2", "batch", file(long)}, other: command{"helm", "diff2", "batch", file(short)},
	}
}
