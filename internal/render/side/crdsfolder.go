package side

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Folder is the crds/ of a chart and of its subcharts.
type Folder struct {
	Objects []*manifest.Object
	// EmptyFiles names the files that hold no object.
	EmptyFiles []string
}

// CRDsToInstall reads the crds/ of a chart as an install does, before it renders anything.
func CRDsToInstall(chart *helm.Chart, values map[string]any, env Env) (Folder, error) {
	files, err := chart.CRDs(values)
	if err != nil {
		return Folder{}, err
	}
	var folder Folder
	if folder.Objects, err = env.parse(streams{manifest: helm.Stream(files)}, nil); err != nil {
		return Folder{}, err
	}
	for _, file := range files {
		name := filepath.ToSlash(file.Path)
		if !slices.ContainsFunc(folder.Objects, func(object *manifest.Object) bool { return object.Source == name }) {
			folder.EmptyFiles = append(folder.EmptyFiles, name)
		}
	}
	return folder, nil
}

// WithStoredCRDs returns the side with the objects of the crds/ in the release's record.
func (s Side) WithStoredCRDs(release *helm.Release, env Env) (Side, error) {
	files, err := release.CRDs()
	if err != nil {
		return Side{}, fmt.Errorf("cannot read the crds/ of revision %d of the release: %w", release.Chart.Revision, err)
	}
	return s.withCRDs(files, env)
}

// withCRDs returns the side with the objects of a crds/ that Helm does not apply. Helm never parses them
// then, so a broken file is an error only for a user who asks to compare it.
func (s Side) withCRDs(files []helm.File, env Env) (Side, error) {
	var err error
	s.CRDs, err = env.parse(streams{manifest: helm.Stream(files), valid: !env.IncludeCRDs}, nil)
	switch {
	case err == nil:
	case env.IncludeCRDs:
		return Side{}, fmt.Errorf("cannot read the crds/ of the chart %s: %w", s.Chart.Name, err)
	default:
		s.Unchecked = append(slices.Clip(s.Unchecked), UnreadableCRDs(err))
	}
	return s, nil
}

// UnreadableCRDs says that a file of crds/ does not parse.
func UnreadableCRDs(err error) Unchecked {
	return Unchecked{Message: "The chart's crds/ cannot be read: " + err.Error(), Fix: "Correct the file."}
}
