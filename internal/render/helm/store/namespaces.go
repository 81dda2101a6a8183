package store

import (
	"context"
	"slices"
)

// Namespaces returns those that have a record of a release of this name.
func (s *Store) Namespaces(ctx context.Context, name string) ([]string, error) {
	records, err := s.records(ctx, "", name)
	namespaces := make([]string, len(records))
	for i, r := range records {
		namespaces[i] = r.namespace
	}
	return slices.Compact(namespaces), err
}
