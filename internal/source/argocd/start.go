package argocd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/repo"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// top is what the path of the command line holds.
type top struct {
	plain []*manifest.Object
	// folders are charts and kustomizations, whose files mean nothing by themselves.
	folders []string
}

// declaringIn returns the objects of a file that lead to more entries, or bear on them. The error is for a file that is meant to
// declare an Application and does not parse: others are not all manifests, and a values file may hold an Application further in.
func declaringIn(name, text string) ([]*manifest.Object, error) {
	objects, err := parseFile(name, text)
	if err != nil && !regexp.MustCompile(`(?m)^(kind: +["']?|\s*"kind": *")Application`).MatchString(text) {
		return nil, nil //nolint:nilerr // It is no manifest.
	}
	return slices.DeleteFunc(objects, func(object *manifest.Object) bool { return !declares(object) }), err
}

func fileDeclares(name, text string) bool {
	objects, err := declaringIn(name, text)
	return len(objects) > 0 || err != nil
}

func (r *reading) start(ctx context.Context) (top, error) {
	t, name, files := top{}, r.path, []string{r.path}
	info, err := r.Repositories.Own.Stat(name)
	if err == nil && info.IsDir() {
		files, err = t.walk(r.Repositories.Own, name)
	}
	if err != nil {
		return t, err
	}
	objects, err := parallel.Map(ctx, files, func(_ context.Context, file string) ([]*manifest.Object, error) { return r.declaredIn(file) })
	t.plain = slices.Concat(objects...)
	return t, err
}

func (t *top) walk(repository *repo.Repository, dir string) (files []string, err error) {
	entries, err := repository.List(dir)
	if toolOf(entries) != directoryTool {
		t.folders = append(t.folders, dir)
		return nil, err
	}
	for i := 0; err == nil && i < len(entries); i++ {
		switch name := path.Join(dir, entries[i].Name()); {
		case entries[i].IsDir() && !strings.HasPrefix(entries[i].Name(), "."):
			var below []string
			below, err = t.walk(repository, name)
			files = append(files, below...)
		case !entries[i].IsDir() && textfile.IsManifest(name):
			files = append(files, name)
		}
	}
	return files, err
}

func (r *reading) declaredIn(file string) ([]*manifest.Object, error) {
	text, err := r.Repositories.Own.Text(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil || strings.Contains(text, skipMarker) {
		return nil, err
	}
	return declaringIn(file, text)
}

// followUnused builds the charts and kustomizations that may declare Applications, and that nothing else builds: those that
// someone applies by hand.
func (r *reading) followUnused(ctx context.Context, folders []string) error {
	used := r.graph.folders()
	var roots []*node
	for _, folder := range folders {
		if used[folder] {
			continue
		}
		root := &node{file: folder}
		root.app = &application{Metadata: metadata{Name: path.Base(path.Join("root", folder)), Namespace: usualNamespace}, byHand: true}
		root.app.Spec.Source, root.app.Spec.Destination.Namespace = &source{Path: folder}, usualNamespace
		roots = append(roots, root)
	}
	declared, err := parallel.Map(ctx, roots, func(ctx context.Context, root *node) ([]*manifest.Object, error) {
		return r.follow(ctx, root), ctx.Err()
	})
	if err != nil {
		return err
	}
	for _, root := range roots {
		for _, folder := range root.folders {
			used[folder] = used[folder] || folder != root.file
		}
	}
	for i, root := range roots {
		if root.entry.Unrenderable != nil && !used[root.file] {
			if root.file == r.path && len(declared[i]) == 0 {
				return fmt.Errorf("cannot build %s: %w", root.file, root.entry.Unrenderable)
			}
			r.graph.addGap(root)
		}
		if used[root.file] {
			declared[i], root.declares = nil, false
		}
	}
	if err := r.followAll(ctx, slices.Concat(declared...)); err != nil {
		return err
	}
	return r.judgeRootCharts(roots, declared)
}
