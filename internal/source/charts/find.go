package charts

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
)

// caseSuffix ends the name of each file of ci/ that is a case, as it does for chart-testing.
const caseSuffix = "-values.yaml"

// chart is one on one side of the pull request.
type chart struct {
	Name, Version, Type string

	// dir is absolute, and folder counts from that of --charts.
	dir, folder string
	// files are the names of its cases in ci/.
	files []string
	at    source.Checkout
}

func (c *chart) file(name string) string { return filepath.Join(c.dir, "ci", name) }

// find returns the charts in and below a folder of the working tree, as a checkout has them. A subchart is part of its parent.
func find(dir string, at source.Checkout) (charts []*chart, _ error) {
	if !checkout.Exists(at.Base.Path(dir)) {
		return nil, at.Guard.Check(at.Base.Path(dir), "")
	}
	top := at.Base.Path(dir)
	if err := at.Guard.Check(top, ""); err != nil {
		return nil, err
	}
	// A link is a chart if it leads to one, and is not searched.
	err := fs.WalkDir(os.DirFS(top), ".", func(folder string, entry fs.DirEntry, err error) error {
		path := filepath.Join(top, folder)
		switch hidden := folder != "." && strings.HasPrefix(filepath.Base(folder), "."); {
		case err != nil || entry.Type().IsRegular():
			return err
		case !hidden && !checkout.Exists(filepath.Join(path, "Chart.yaml")):
			return nil
		case !hidden:
			found, err := read(path, at)
			if err != nil {
				return err
			}
			found.folder, charts = folder, append(charts, found)
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return charts, err
}

func read(dir string, at source.Checkout) (*chart, error) {
	c, description := &chart{dir: dir, at: at}, filepath.Join(dir, "Chart.yaml")
	if err := cmp.Or(at.Guard.Check(description, ""), at.Guard.Check(c.file(""), "")); err != nil {
		return nil, err
	}
	// The chart's own plan tells of a file that cannot be read.
	text, _ := textfile.Read(description)
	_ = yaml.Unmarshal([]byte(text), c)
	c.Name = cmp.Or(c.Name, filepath.Base(dir))
	entries, _ := os.ReadDir(c.file("")) // Most charts have no ci/.
	for _, entry := range entries {
		if !entry.IsDir() && strings.HasSuffix(entry.Name(), caseSuffix) {
			c.files = append(c.files, entry.Name())
		}
	}
	return c, nil
}

// pair is one chart at the base and at the head. Either may lack it.
type pair struct {
	old, next *chart
	// prefix is its folder, where another chart has its name.
	prefix string
}

// paired goes by the charts' names, as their users do, so that a folder may move.
func paired(base, head []*chart) (pairs []pair) {
	isShared := map[string]bool{}
	for _, side := range [][]*chart{base, head} {
		seen := map[string]bool{}
		for _, c := range side {
			isShared[c.Name], seen[c.Name] = isShared[c.Name] || seen[c.Name], true
		}
	}
	prefixOf := func(c *chart) string {
		if isShared[c.Name] {
			return c.folder + ": "
		}
		return ""
	}
	positions := map[string]int{}
	for _, c := range head {
		positions[prefixOf(c)+c.Name], pairs = len(pairs), append(pairs, pair{next: c, prefix: prefixOf(c)})
	}
	for _, c := range base {
		if i, stays := positions[prefixOf(c)+c.Name]; stays {
			pairs[i].old = c
		} else {
			pairs = append(pairs, pair{old: c, prefix: prefixOf(c)})
		}
	}
	return pairs
}
