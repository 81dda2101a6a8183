package argocd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/repo"
)

// valueFile is one of valueFiles or of fileParameters.
type valueFile struct {
	file
	// path is absolute, or a URL, which has no text.
	path      string
	parameter string
	matched   bool
}

// valueFiles returns them in Helm's order. With no folder, those of the chart itself are left out.
func (s *sourceOf) valueFiles(ctx context.Context, folder location) ([]valueFile, error) {
	if s.app.byHand {
		return s.givenValueFiles()
	}
	var all []valueFile
	for _, written := range s.Helm.ValueFiles {
		files, err := s.filesNamed(ctx, folder, written)
		if errors.Is(err, fs.ErrNotExist) {
			if s.Helm.IgnoreMissingValueFiles {
				continue
			}
			return nil, fmt.Errorf("the values file %s is not there; add it, or set ignoreMissingValueFiles", written)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, files...)
	}
	all = eachOnce(all)
	for _, p := range s.Helm.FileParameters {
		files, err := s.filesNamed(ctx, folder, p.Path)
		if err != nil {
			return nil, fmt.Errorf("the file of the parameter %s: %w", p.Name, err)
		}
		for _, f := range files {
			f.parameter = p.Name
			all = append(all, f)
		}
	}
	return all, nil
}

// eachOnce leaves a file where it is first named, or else where a glob first matches it.
func eachOnce(files []valueFile) (once []valueFile) {
	named, seen := map[string]bool{}, map[string]bool{}
	for _, f := range files {
		named[f.path] = named[f.path] || !f.matched
	}
	for _, f := range files {
		if waits := f.matched && named[f.path]; !waits && !seen[f.path] {
			once, seen[f.path] = append(once, f), true
		}
	}
	return once
}

func (s *sourceOf) filesNamed(ctx context.Context, folder location, written string) ([]valueFile, error) {
	lender, name := s.lender(written)
	name = s.expand(ctx, name)
	switch scheme := helm.Scheme(name); {
	case scheme == "http" || scheme == "https":
		return []valueFile{{file: file{name: repo.Redacted(name)}, path: s.Repositories.File(name)}}, nil
	// helm-secrets names the key first, and then the file.
	case strings.HasPrefix(scheme, "secrets"):
		paths := helm.PathsIn(name)
		name = paths[len(paths)-1]
	case scheme != "":
		return nil, fmt.Errorf("the values file %s needs a plugin of Helm, and none is run", repo.Redacted(name))
	}
	if lender != nil {
		var err error
		if folder.repository, err = s.open(ctx, *lender); err != nil {
			return nil, err
		}
	} else if ref, _, _ := strings.Cut(written, "/"); strings.HasPrefix(ref, "$") && s.expand(ctx, ref) == "" && folder.repository == nil {
		return nil, fmt.Errorf("no source has the ref that %s names; give one `ref: %s`", written, ref[1:])
	}
	if folder.repository == nil {
		return nil, nil
	}
	if !path.IsAbs(name) {
		name = path.Join(folder.name, name)
	}
	return readAll(folder.repository, strings.TrimLeft(name, "/"))
}

// lender returns the source whose ref a path starts with, if any, and the path from the top of that one.
func (s *sourceOf) lender(written string) (*source, string) {
	first, rest, _ := strings.Cut(written, "/")
	for _, other := range s.app.sources() {
		if other.Ref != "" && first == "$"+other.Ref {
			return &other, "/" + rest
		}
	}
	return nil, written
}

func (s *sourceOf) namesFilesOfChart() bool {
	return slices.ContainsFunc(s.Helm.paths(), func(written string) bool {
		lender, _ := s.lender(written)
		return lender == nil && !strings.HasPrefix(helm.Scheme(written), "http")
	})
}

func (o helmOptions) paths() []string {
	paths := slices.Clone(o.ValueFiles)
	for _, p := range o.FileParameters {
		paths = append(paths, p.Path)
	}
	return paths
}

func readAll(repository *repo.Repository, pattern string) (files []valueFile, err error) {
	names, isGlob := []string{pattern}, strings.ContainsAny(pattern, "*?[")
	if isGlob {
		if _, err := repository.Path(pattern); err != nil {
			return nil, err
		}
		if names, err = doublestar.Glob(repository, path.Clean(pattern), doublestar.WithFilesOnly(), doublestar.WithNoFollow()); err != nil {
			return nil, fmt.Errorf("%s: %w", pattern, err)
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s: %w", pattern, fs.ErrNotExist)
	}
	for _, name := range names {
		f := valueFile{file: file{name: name}, matched: isGlob}
		if f.text, err = repository.Text(name); err == nil {
			f.path, err = repository.Path(name)
		}
		if err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	return files, nil
}
