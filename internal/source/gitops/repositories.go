package gitops

import (
	"context"
	"io/fs"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/repo"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
)

// Remotes holds what both sides share: git's repositories, and the charts that are downloaded. It is safe for concurrent use.
type Remotes struct {
	*repo.Remotes
	// RepositoryConfig is the path of Helm's repositories.yaml, for its logins. It is set before the first use.
	RepositoryConfig string

	logins   memo.Map[string, []savedRepository]
	digests  memo.Map[helm.Source, string]
	unpacked memo.Map[helm.Source, *repo.Repository]
}

// NewRemotes takes the values of --source. private makes a folder that lasts as long as the run.
func NewRemotes(sources []string, private func() (string, error)) (*Remotes, error) {
	remotes, err := repo.NewRemotes(sources, private)
	return &Remotes{Remotes: remotes}, err
}

// Repositories opens those of git and of charts that one side names. It is safe for concurrent use.
type Repositories struct {
	*repo.Side

	shared    *Remotes
	charts    memo.Map[[3]string, Located]
	completed memo.Map[string, Located]
}

// Side returns the repositories of one side. The path is that of the command line, in the working tree.
func (r *Remotes) Side(ctx context.Context, at source.Checkout, path string) (*Repositories, error) {
	side, err := r.Remotes.Side(ctx, at.Guard, at.Base, path)
	return &Repositories{Side: side, shared: r}, err
}

// RemoteBase opens the repository of a kustomization's remote base.
func (r *Repositories) RemoteBase(ctx context.Context, url, ref string) (fs.FS, error) {
	return r.Git(ctx, url, repo.Ref{Revision: ref, Submodules: true})
}
