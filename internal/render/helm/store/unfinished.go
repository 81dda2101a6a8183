package store

import (
	"context"
	"errors"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
)

// Unfinished returns the revisions above a number that have failed or were cut off, the latest first. Like Helm, it passes
// over a corrupt one, which stops no operation.
func (s *Store) Unfinished(ctx context.Context, name Name, above int) ([]*helm.Release, error) {
	records, err := s.records(ctx, name.Namespace, name.Name)
	if err != nil {
		return nil, err
	}
	var revisions []*helm.Release
	for _, r := range records {
		if unfinished := r.status == "failed" || strings.HasPrefix(r.status, "pending"); !unfinished || r.revision <= above {
			continue
		}
		revision, err := s.read(ctx, r)
		if corrupt := new(*CorruptError); errors.As(err, corrupt) {
			continue
		} else if err != nil {
			return nil, err
		}
		revisions = append(revisions, revision)
	}
	return revisions, nil
}
