// Command bench times helm-diff2, helm-diff and `helm template` side by side. scripts/bench runs it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
)

type options struct {
	plugin, helm, peer, flate, charts, only string
	runs                                    int
}

func main() {
	var o options
	flag.StringVar(&o.plugin, "plugin", ".", "the folder of the built plugin")
	flag.StringVar(&o.helm, "helm", "", "the Helm to run")
	flag.StringVar(&o.peer, "peer", "", "a helm-diff binary to compare with")
	flag.StringVar(&o.flate, "flate", "", "a flate binary to compare --flux with")
	flag.StringVar(&o.charts, "charts", "", "a folder of real charts, each in a folder NAME-VERSION")
	flag.StringVar(&o.only, "only", "", "only the workloads whose name holds this text")
	flag.IntVar(&o.runs, "runs", 5, "timed runs of each command; a batch gets at most 3")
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

// row is one line of a table. It sets up what it needs only when it is asked for its cells.
type row struct {
	name  string
	cells func() ([]string, error)
}

func (o options) run() (err error) {
	lab, err := newLab(o)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lab.close()) }()
	if err := o.print(releaseColumns(), lab.releaseRows()); err != nil {
		return err
	}
	return o.print(batchColumns(), lab.batchRows())
}

func (o options) print(columns []string, rows []row) error {
	line := func(cells ...string) { fmt.Println("|", strings.Join(cells, " | "), "|") }
	rows = slices.DeleteFunc(rows, func(r row) bool { return !strings.Contains(r.name, o.only) })
	if len(rows) == 0 {
		return nil
	}
	line(columns...)
	line(slices.Repeat([]string{"---"}, len(columns))...)
	for _, r := range rows {
		cells, err := r.cells()
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		line(append([]string{r.name}, cells...)...)
	}
	fmt.Println()
	return nil
}
