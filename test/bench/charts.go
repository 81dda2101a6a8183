package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// charts is two versions of one chart.
type charts struct {
	name, old, next string
	// write makes them, if they are generated.
	write func() error
}

func onDisk() error { return nil }

func (l *lab) small() charts {
	path := filepath.Join(l.plugin, "examples", "shop-")
	return charts{name: "small chart", old: path + "1.0.0", next: path + "1.1.0", write: onDisk}
}

func (l *lab) published(name, old, next string) charts {
	path := filepath.Join(l.charts, name) + "-"
	return charts{name: name + " " + old + " to " + next, old: path + old, next: path + next, write: onDisk}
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
