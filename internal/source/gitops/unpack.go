package gitops

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/repo"
	"github.com/helm-diff2/helm-diff2/internal/support/blame"
)

// Pinned returns a chart of a registry by its digest, if its version is one, or is a tag such as latest.
func (r *Repositories) Pinned(source helm.Source) (helm.Source, error) {
	if _, err := semver.NewConstraint(cmp.Or(source.Version, "*")); err == nil {
		return source, nil
	}
	digest, isDigest := strings.CutPrefix(source.Version, "sha256:")
	if !isDigest {
		var err error
		digest, err = r.shared.digests.Get(source, func() (string, error) {
			return v4.New(helm.Settings{}).Digest(source, source.Version)
		})
		if err != nil {
			return source, blame.OnAccess(fmt.Errorf("cannot find the tag %s of %s: %s", source.Version, repo.Redacted(source.Chart), repo.Redacted(err.Error())))
		}
	}
	source.Chart, source.Version = source.Chart+"@sha256:"+digest, ""
	return source, nil
}

// Unpacked returns the files of a chart, which it downloads if need be.
func (r *Repositories) Unpacked(located Located) (*repo.Repository, error) {
	source := located.Source
	if info, err := os.Stat(source.Chart); located.Files != nil && err == nil && info.IsDir() {
		return repo.Folder(source.Chart), nil
	}
	return r.shared.unpacked.Get(source, func() (*repo.Repository, error) {
		archive, err := v4.New(helm.Settings{RepositoryConfig: r.shared.RepositoryConfig}).Locate(source)
		if err != nil {
			return nil, blame.OnAccess(fmt.Errorf("cannot download the chart %s: %s\nIf you have a copy, pass --source %s=PATH",
				repo.Redacted(source.Chart), repo.Redacted(err.Error()), repo.Redacted(cmp.Or(source.Repo, source.Chart))))
		}
		private, err := r.shared.NewFolder()
		if err != nil {
			return nil, err
		}
		if err := v4.Unpack(archive.Path, private); err != nil {
			return nil, blame.OnAccess(err)
		}
		entries, err := os.ReadDir(private)
		if err != nil || len(entries) == 0 {
			return nil, cmp.Or(err, fmt.Errorf("the chart %s is empty", repo.Redacted(source.Chart)))
		}
		return repo.Folder(filepath.Join(private, entries[0].Name())), nil
	})
}
