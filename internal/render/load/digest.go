package load

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/repo/chartdir"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
)

// ErrCannotTell says that a release may read more than its input names.
var ErrCannotTell = errors.New("only a render tells what the release is made from")

// Digest stands for all that the Spec of an input names, with the content of each file in place of its path. So it
// is the same for two commits that have the same there.
func (l *Loader) Digest(by Helm, input Input) (string, error) {
	if input.Options.PostRenderer != "" {
		// It may read any file.
		return "", ErrCannotTell
	}
	chart, err := l.ChartDigest(by.Dir, input)
	if err != nil {
		return "", err
	}
	values, err := l.valuesFiles(by, input)
	if err != nil {
		return "", err
	}
	spec := input.Spec
	spec.Values.Files = nil
	if chart != "" && spec.Source.Repo == "" {
		spec.Source.Chart = ""
	}
	settings, err := json.Marshal(spec)
	return fmt.Sprintf("%q %q %s", chart, values, l.Base().Plain(string(settings))), err
}

// ChartDigest stands for the content of a chart on disk, and is empty for any other.
func (l *Loader) ChartDigest(dir string, input Input) (string, error) {
	folder, err := l.ChartFolder(dir, input)
	if folder == nil {
		return "", err
	}
	return l.digests.Get(folder, folder.Digest)
}

// ChartFolder is nil for a chart that is to be downloaded. dir is that of Helm.
func (l *Loader) ChartFolder(dir string, input Input) (*chartdir.Chart, error) {
	if input.Source.Chart == "" {
		return nil, nil
	}
	if path := l.filesOf(dir, input.Origin).chartPath(input.Source); path != "" {
		return l.folder(path, input.Origin.WrittenIn)
	}
	return nil, nil
}

// valuesFiles returns the content of each local one, and the address of the others.
func (l *Loader) valuesFiles(by Helm, input Input) ([]string, error) {
	names, err := input.Values.Names(l.sdk(l.invocation(by)))
	if err != nil {
		return nil, err
	}
	files := l.filesOf(by.Dir, input.Origin)
	var contents []string
	for _, name := range names {
		paths := []string{name}
		switch scheme := helm.Scheme(name); {
		case helm.IsStdin(name) || checkout.IsPipe(files.path(name)):
			return nil, ErrCannotTell
		case !helm.IsPluginScheme(scheme):
			contents, paths = append(contents, name), nil
		case scheme != "":
			// Such a getter decrypts files. Any other may read what it likes.
			contents, paths = append(contents, name), helm.PathsIn(name)
			if slices.ContainsFunc(paths, func(path string) bool { return !checkout.Exists(files.path(path)) }) {
				return nil, ErrCannotTell
			}
		}
		for _, path := range paths {
			data, err := files.read(path)
			if err != nil {
				return nil, err
			}
			contents = append(contents, string(data))
		}
	}
	return contents, nil
}
