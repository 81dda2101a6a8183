// Command bench times helm-diff2, helm-diff and `helm template` side by side. scripts/bench runs it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
)

type options struct {
	plugin, helm, peer, charts, only string
	runs                             int
}

func main() {
	var o options
	flag.StringVar(&o.plugin, "plugin", ".", "the folder of the built plugin")
	flag.StringVar(&o.helm, "helm", "", "the Helm to run")
	flag.StringVar(&o.peer, "peer", "", "a helm-diff binary to compare with")
	flag.StringVar(&o.charts, "charts", "", "a folder of real charts, each in a folder NAME-VERSION")
	flag.StringVar(&o.only, "only", "", "only the workloads whose name holds this text")
	flag.IntVar(&o.runs, "runs", 5, "timed runs of each command")
	flag.Parse()
	run := o.run
	if flag.NArg() > 0 {
		run = func() error { return measure(flag.Args()) }
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (o options) run() (err error) {
	lab, err := newLab(o)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lab.close()) }()
	fmt.Println("| workload | helm-diff2 | helm-diff | times faster | `helm template` | time, memory against that |\n| --- | --- | --- | --- | --- | --- |")
	for _, w := range lab.workloads() {
		if !strings.Contains(w.name, o.only) {
			continue
		}
		row, err := lab.compare(w)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		fmt.Println(row)
	}
	return nil
}

// compare runs the commands in turn, so that whatever else the machine does falls on all alike.
func (l *lab) compare(w workload) (string, error) {
	if err := w.prepare(); err != nil {
		return "", err
	}
	commands := []command{w.ours, w.peer, w.floor}
	if l.peer == "" {
		commands[1] = nil
	}
	samples, requests := make([][]sample, len(commands)), make([]int64, len(commands))
	// The first round counts requests through the proxy. The second fills the caches of the timed ones.
	for round := -2; round < l.runs; round++ {
		for i, c := range commands {
			if c == nil {
				continue
			}
			l.requests.Store(0)
			s, err := l.time(c, round == -2 || w.latency > 0, w.latency)
			if err != nil {
				return "", err
			}
			if round == -2 {
				requests[i] = l.requests.Load()
			} else if round >= 0 {
				samples[i] = append(samples[i], s)
			}
		}
	}
	cells, medians := []string{"", "", ""}, make([]sample, len(commands))
	for i := range commands {
		if samples[i] != nil {
			medians[i] = median(samples[i])
			cells[i] = fmt.Sprintf("%.3f s, %.0f MiB", medians[i].Seconds, medians[i].MiB)
		}
		if requests[i] > 0 {
			cells[i] += fmt.Sprintf(", %d requests", requests[i])
		}
	}
	faster, floor := "", ""
	if cells[1] != "" {
		faster = fmt.Sprintf("%.1f", medians[1].Seconds/medians[0].Seconds)
	}
	if cells[2] != "" {
		floor = fmt.Sprintf("%.2f, %.2f", medians[0].Seconds/medians[2].Seconds, medians[0].MiB/medians[2].MiB)
	}
	return "| " + strings.Join([]string{w.name, cells[0], cells[1], faster, cells[2], floor}, " | ") + " |", nil
}
