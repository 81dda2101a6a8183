package report

import (
	"cmp"
	"strings"

	"github.com/helm-diff2/helm-diff2/diff"
)

// place is a key or an item of a list that holds further lines of YAML. The nil place is the top.
type place struct {
	parent *place
	indent int
	// key is empty for an item. name is then its line with the key "name", and first its first line.
	key, name, first string
}

// placesOf reads off the indentation what leads to each line.
func placesOf(lines []diff.Line) []*place {
	places := make([]*place, len(lines))
	var open *place
	for i, line := range lines {
		text := strings.TrimLeft(line.Text, " -")
		indent := len(line.Text) - len(text)
		if text == "" || strings.HasPrefix(text, "#") {
			places[i] = open
			continue
		}
		// The dash of an item may stand right below its list's key, so an item is as deep as its content.
		startsItem := strings.Contains(line.Text[:indent], "-")
		for open != nil && (open.indent > indent || open.indent == indent && (open.key != "" || startsItem)) {
			open = open.parent
		}
		if startsItem {
			open = &place{parent: open, indent: indent}
			// An item that is a single value has nothing else to be known by.
			if strings.Contains(text+" ", ": ") {
				open.first = text
			}
		}
		places[i] = open
		key, value, isKey := strings.Cut(strings.TrimSpace(text)+" ", ": ")
		if open != nil && open.indent == indent && key == "name" {
			open.name = cmp.Or(open.name, text)
		}
		if isKey && key != "" && strings.Trim(value, "|>+- ") == "" {
			open = &place{parent: open, indent: indent, key: key}
		}
	}
	return places
}

// keys reads "spec.template.spec.volumes".
func (p *place) keys() string {
	if p == nil {
		return ""
	}
	return strings.Trim(p.parent.keys()+"."+p.key, ".")
}

// identity tells the items of a list apart too, so that the value of one variable is not taken for that of another.
func (p *place) identity() string {
	if p == nil {
		return ""
	}
	// A variable is the same in any container of any kind of workload.
	if p.key == "env" {
		return p.key
	}
	return p.parent.identity() + "/" + cmp.Or(p.key, p.name, p.first)
}
