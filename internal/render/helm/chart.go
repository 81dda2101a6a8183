package helm

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/helm-diff2/helm-diff2/internal/render/valuereads"
)

// SDK is Helm 3 or Helm 4.
type SDK interface {
	// Values reads and merges the user's values.
	Values(Values, FileReader) (map[string]any, error)
	// HasGetterPlugins reports whether a download may start a plugin.
	HasGetterPlugins() bool
	// Fetch returns what a getter plugin gives for a URL.
	Fetch(url string) ([]byte, error)
	// Locate finds a chart, which it downloads if need be.
	Locate(Source) (Located, error)
	// Read loads a chart. The error wraps ErrDependencies if a subchart is missing.
	Read(path string) (Copy, error)
	// UpdateDependencies fetches the subcharts into the chart's folder.
	UpdateDependencies(path string, source Source) error
	// PostRenderer finds a post-renderer, which runs in the working folder.
	PostRenderer(name string, arguments []string) (PostRenderer, error)
}

// Copy is a chart in an SDK's own form. Enable and Render change it in place, so it serves for one of them.
type Copy interface {
	// Reloader returns a function that makes untouched copies. Call it before Enable or Render.
	Reloader() func() (Copy, error)
	// Raw returns the files that it was loaded from, and Loaded makes another chart of such files.
	Raw() []File
	Loaded(files []File) (Copy, error)
	// Enable drops the subcharts that these values disable.
	Enable(values map[string]any) error
	// EditTemplates changes the text of those of the chart and of its subcharts.
	EditTemplates(edit func([]byte) []byte)
	// Render fills in all but the CRDs.
	Render(ctx context.Context, request Request) (*Rendered, error)
	// CRDs returns the crds/ of the chart and of the subcharts that it still has.
	CRDs() []File
	// Files returns the files of the chart and of those subcharts, each by its path in its own chart.
	Files() []File
	// Defaults returns those of the chart and of those subcharts, as they now stand.
	Defaults() Defaults
	// Outline returns the parts of the chart that can read a value.
	Outline() valuereads.Chart
}

// ErrDependencies is wrapped when a chart lacks a subchart that its Chart.yaml lists.
var ErrDependencies = errors.New("run `helm dependency build`, or pass --dependency-update")

// ErrNotInstallable is returned for the first install of a library chart.
var ErrNotInstallable = errors.New("library charts are not installable")

// Chart is a loaded chart. It can be rendered any number of times, also concurrently.
type Chart struct {
	unused  atomic.Pointer[Copy]
	reload  func() (Copy, error)
	crds    []File
	files   []File
	raw     []File
	outline valuereads.Chart
	edition Edition

	probes        func() probes
	defaultValues func() []map[string]any
	// callsLines reports whether a template has a call of .Files.Lines.
	callsLines func() bool
}

func newChart(first Copy) *Chart {
	c := &Chart{reload: first.Reloader(), crds: first.CRDs(), files: first.Files(), raw: first.Raw(), outline: first.Outline(), edition: first.Defaults().Edition}
	c.probes = sync.OnceValue(func() probes { return probesOf(c.files) })
	c.defaultValues = sync.OnceValue(c.readDefaultValues)
	c.callsLines = sync.OnceValue(func() bool {
		return slices.ContainsFunc(c.files, func(file File) bool {
			if !strings.HasPrefix(file.Path, "templates/") {
				return false
			}
			_, calls := withLinesGuarded(file.Data)
			return calls
		})
	})
	c.unused.Store(&first)
	return c
}

func (c *Chart) fresh() (Copy, error) {
	if first := c.unused.Swap(nil); first != nil {
		return *first, nil
	}
	return c.reload()
}

// Render returns the revision that Helm would store.
func (c *Chart) Render(ctx context.Context, request Request) (*Rendered, error) {
	fresh, err := c.fresh()
	if err != nil {
		return nil, err
	}
	rendered, err := fresh.Render(ctx, request)
	if err == nil {
		err = c.refusal(ctx, fresh, request)
	}
	if err != nil {
		return nil, err
	}
	rendered.Chart.Revision, rendered.CRDs = request.LastRevision+1, fresh.CRDs()
	inForce := fresh.Defaults()
	rendered.Defaults.InForce = &inForce
	return rendered, nil
}

// DefaultValues returns those of the chart and of each subchart. It may load the chart again, and returns none if that fails.
// All callers get the same tables, and must not change them.
func (c *Chart) DefaultValues() []map[string]any { return slices.Clip(c.defaultValues()) }

func (c *Chart) readDefaultValues() (all []map[string]any) {
	fresh, err := c.fresh()
	if err != nil {
		return nil
	}
	for charts := []Defaults{fresh.Defaults()}; len(charts) > 0; charts = slices.AppendSeq(charts[1:], maps.Values(charts[0].Subcharts)) {
		all = append(all, charts[0].Values)
	}
	return all
}

// Outline returns the parts of the chart and of all its subcharts, enabled or not, that can read a value.
func (c *Chart) Outline() valuereads.Chart { return c.outline }

// Edition returns the chart's name and version.
func (c *Chart) Edition() Edition { return c.edition }

// File returns one of the chart's own, by its path in the chart.
func (c *Chart) File(name string) ([]byte, error) {
	for _, file := range c.files {
		if file.Path == path.Clean(name) {
			return file.Data, nil
		}
	}
	return nil, &fs.PathError{Op: "open in the chart", Path: name, Err: fs.ErrNotExist}
}

// OwnFiles returns those that the chart was loaded from, without its Chart.yaml, its lock and its subcharts.
func (c *Chart) OwnFiles() map[string][]byte {
	files := map[string][]byte{}
	for _, file := range c.raw {
		if isOwn(file) {
			files[file.Path] = file.Data
		}
	}
	return files
}

func isOwn(file File) bool {
	describes := slices.Contains([]string{"Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock"}, file.Path)
	return !describes && !strings.HasPrefix(file.Path, "charts/")
}

// WithOwnFiles returns the chart with what a release's record has of one: other own files, and other defaults.
func (c *Chart) WithOwnFiles(files []File, defaults map[string]any) (*Chart, error) {
	values, err := json.Marshal(defaults)
	if err != nil {
		return nil, err
	}
	own := slices.DeleteFunc(slices.Clone(files), func(file File) bool { return !isOwn(file) })
	fresh, err := c.reload()
	if err == nil {
		fresh, err = fresh.Loaded(slices.Concat(slices.DeleteFunc(slices.Clone(c.raw), isOwn), own, []File{{Path: "values.yaml", Data: values}}))
	}
	if err != nil {
		return nil, err
	}
	return newChart(fresh), nil
}

// EveryCRD is CRDs with all subcharts, enabled or not. It needs no values, and no second load.
func (c *Chart) EveryCRD() []File { return c.crds }

// CRDs returns the crds/ files of the chart and of the subcharts that these values enable.
func (c *Chart) CRDs(values map[string]any) ([]File, error) {
	if len(c.crds) == 0 {
		return nil, nil
	}
	fresh, err := c.fresh()
	if err == nil {
		err = fresh.Enable(CopyValues(values))
	}
	if err != nil {
		return nil, err
	}
	return fresh.CRDs(), nil
}
