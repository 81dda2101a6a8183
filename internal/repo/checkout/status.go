package checkout

import "context"

// IsCommitted reports whether the tracked files of a checkout are known to be as its HEAD has them.
func IsCommitted(ctx context.Context, dir string) bool {
	changes, err := git{dir: dir}.run(ctx, "status", "--porcelain", "--untracked-files=no", "--ignore-submodules=dirty")
	return err == nil && changes == ""
}
