package checkout

import (
	"context"
	"path/filepath"
)

// TrackedAround returns the files that git tracks in the repository which holds a folder. It is empty if git cannot tell.
func TrackedAround(ctx context.Context, dir string) (paths []string) {
	root := nearestRoot(dir)
	if root == "" {
		return nil
	}
	entries, _ := git{dir: root}.entries(ctx)
	for _, e := range entries {
		paths = append(paths, filepath.Join(root, e.path))
	}
	return paths
}
