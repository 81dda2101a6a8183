package load

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/support/blame"
)

// files finds what the paths of one side of a release name.
type files struct {
	*Loader
	dir    string
	origin Origin
}

func (l *Loader) filesOf(dir string, origin Origin) files {
	return files{Loader: l, dir: dir, origin: origin}
}

func (f files) path(name string) string { return f.origin.Base.Path(inFolder(f.dir, name)) }

func inFolder(dir, name string) string {
	if dir == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// chartPath returns where a chart is on disk, or nothing if it is to be downloaded.
func (f files) chartPath(source helm.Source) string {
	name := strings.TrimSpace(source.Chart)
	if isPath(name) || checkout.Exists(f.path(name)) {
		return f.path(name)
	}
	return ""
}

func isPath(chart string) bool { return filepath.IsAbs(chart) || strings.HasPrefix(chart, ".") }

// atBase makes the chart, the getters and the post-renderer those of the base.
func (f files) atBase(in helm.Invocation, spec side.Spec) (helm.Invocation, side.Spec) {
	if spec.Source.Repo == "" {
		spec.Source.Chart = cmp.Or(f.chartPath(spec.Source), spec.Source.Chart)
	}
	if dir := f.path("."); checkout.Exists(dir) {
		in.Dir = dir
	}
	if renderer := &spec.Options.PostRenderer; strings.ContainsAny(*renderer, `/\`) {
		*renderer = f.path(*renderer)
		if !checkout.Exists(*renderer) {
			*renderer = ""
		}
	}
	spec.Values.Files = mapped(spec.Values.Files, f.getterURL)
	spec.Options.PostRendererArgs = mapped(spec.Options.PostRendererArgs, f.ifAbsolute)
	return in, spec
}

func mapped(texts []string, change func(string) string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = change(text)
	}
	return texts
}

// ifAbsolute is path for a word that another program will read, in this side's folder.
func (f files) ifAbsolute(word string) string {
	if filepath.IsAbs(word) && f.path(word) != filepath.Clean(word) {
		return f.path(word)
	}
	return word
}

// getterURL returns one for a plugin with this side's paths in it, and any other name as it is.
func (f files) getterURL(name string) string {
	scheme, _, isURL := strings.Cut(name, "://")
	if !isURL || !helm.IsPluginScheme(scheme) {
		return name
	}
	return scheme + "://" + strings.Join(mapped(helm.PathsIn(name), f.ifAbsolute), "?")
}

// blamedIfNew marks the error for a chart that was taken for repo/chart at the base, as only the working tree has its folder.
func (f files) blamedIfNew(source helm.Source, err error) error {
	base := f.origin.Base
	if base != nil && source.Repo == "" && f.chartPath(source) == "" && checkout.Exists(base.Working(f.path(source.Chart))) {
		return blame.OnFiles(err)
	}
	return err
}

// values reads and merges them.
func (f files) values(version helm.Version, in helm.Invocation, values helm.Values, known *secrets.Set) (map[string]any, error) {
	read := in.Files(helm.Disk{Stdin: f.stdin, Read: f.read, Admit: f.admitIfThere, Decrypted: known.AddDecrypted})
	// Helm downloads these itself.
	mayLackAccess := slices.ContainsFunc(slices.Concat(values.Files, values.SetFile), func(name string) bool {
		return strings.Contains(name, "http://") || strings.Contains(name, "https://") || strings.Contains(name, "oci://")
	})
	merged, err := values.Merge(f.sdk(in), func(name string) (data []byte, err error) {
		if f.origin.Base != nil {
			err = checkout.RefusePipe(f.path(name))
		}
		if err == nil {
			data, err = read(name)
		}
		if values.IsValuesFile(name) {
			data = helm.AsReadBy(version, data)
		}
		mayLackAccess = mayLackAccess || err != nil
		return data, err
	})
	if mayLackAccess {
		return merged, blame.OnAccess(err)
	}
	return merged, blame.OnFiles(err)
}

// read returns a values file. One that the base lacks is empty there.
func (f files) read(name string) ([]byte, error) {
	path, guard := f.path(name), f.settings.Guard
	if err := cmp.Or(guard.Check(path, f.origin.WrittenIn), guard.RefusePointer(path)); err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && f.origin.Base != nil:
		return nil, nil
	case err == nil && !info.Mode().IsRegular():
		// A pipe can be read only once, and several releases may name it.
		return f.pipes.Get(path, func() ([]byte, error) { return os.ReadFile(path) })
	}
	return os.ReadFile(path)
}

func (f files) admitIfThere(name string) error {
	if path := f.path(name); name != "" && checkout.Exists(path) {
		return f.settings.Guard.Check(path, f.origin.WrittenIn)
	}
	return nil
}
