// Package store reads Helm's release records from Secrets, ConfigMaps or PostgreSQL.
//
// It does not use the SDKs' drivers: their queries decode every revision and pass over a corrupt one in
// silence, and their SQL driver creates its tables when it connects.
package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
)

// Settings are HELM_DRIVER and HELM_DRIVER_SQL_CONNECTION_STRING.
type Settings struct{ Driver, ConnectionString string }

// record is what is known of a revision before it is decoded.
type record struct {
	key, name, namespace, status string
	revision                     int
	// labels are those that the user gave.
	labels map[string]string
}

// An empty namespace or name selects all.
type backend interface {
	list(ctx context.Context, namespace, name string) ([]record, error)
	body(ctx context.Context, r record) ([]byte, error)
}

// Store reads releases.
type Store struct {
	backend  backend
	resource string
}

// Open returns the store that the settings name.
func Open(settings Settings, client *cluster.Client) (*Store, error) {
	switch settings.Driver {
	case "", "secret", "secrets":
		return &Store{backend: objects{client: client, resource: "secrets"}, resource: "secrets"}, nil
	case "configmap", "configmaps":
		return &Store{backend: objects{client: client, resource: "configmaps"}, resource: "configmaps"}, nil
	case "sql":
		return &Store{backend: database{connection: settings.ConnectionString}}, nil
	}
	return nil, fmt.Errorf("HELM_DRIVER is %q; releases can be read from secret, configmap or sql", settings.Driver)
}

// NotFoundError says that a release, or one revision of it, has no record.
type NotFoundError struct {
	Name, Namespace string
	Revision        int
}

func (e *NotFoundError) Error() string {
	// Scripts look for Helm's own "release: not found".
	if e.Revision > 0 {
		return fmt.Sprintf("release: not found: %q in namespace %q has no revision %d; `helm history` lists them", e.Name, e.Namespace, e.Revision)
	}
	return fmt.Sprintf("release: not found: there is no %q in namespace %q", e.Name, e.Namespace)
}

// History is what an operation needs to know of a release. The revisions are nil if it has no record.
type History struct {
	// Last is the latest revision. Deployed is the latest one that is deployed, if there is one.
	Last, Deployed *helm.Release
	// Superseded is the revision that was last deployed, where a failure since has left none so.
	Superseded *helm.Release
	// Revisions counts the records. ListedLast is the status of the one that the store lists last.
	Revisions  int
	ListedLast string
	// Resource is the kind of object that holds a record, as kubectl names it. It is empty for SQL.
	Resource string
}

// Baseline returns the revision that Helm upgrades from, or nil if it installs.
func (h History) Baseline() *helm.Release {
	if h.Last == nil || h.Last.Status == "uninstalled" {
		return nil
	}
	return cmp.Or(h.Deployed, h.Last)
}

// History decodes the last revision and the last deployed one, and no other.
func (s *Store) History(ctx context.Context, namespace, name string) (History, error) {
	records, err := s.records(ctx, namespace, name)
	history := History{Revisions: len(records), Resource: s.resource}
	if err != nil || len(records) == 0 {
		return history, err
	}
	if history.Last, err = s.read(ctx, records[0]); err != nil {
		return History{}, err
	}
	history.ListedLast = history.Last.Status
	// The API server lists by name, and so revision 9 after revision 10.
	if byName := slices.MaxFunc(records, func(a, b record) int { return cmp.Compare(a.key, b.key) }); s.resource != "" && byName.key != records[0].key {
		history.ListedLast = byName.status
	}
	earlier := func(status string) (*helm.Release, error) {
		if i := slices.IndexFunc(records[1:], func(r record) bool { return r.status == status }); i >= 0 {
			return s.read(ctx, records[1+i])
		}
		return nil, nil
	}
	if history.Last.Status == "deployed" {
		history.Deployed = history.Last
		return history, nil
	}
	history.Deployed, err = earlier("deployed")
	if err == nil && history.Deployed == nil && history.Last.Status == "failed" {
		history.Superseded, err = earlier("superseded")
	}
	return history, err
}

// Revision returns one revision; 0 is the latest, and -1 the one whose number is one less.
func (s *Store) Revision(ctx context.Context, namespace, name string, revision int) (*helm.Release, error) {
	records, err := s.records(ctx, namespace, name)
	if err != nil {
		return nil, err
	}
	if len(records) == 0 {
		return nil, &NotFoundError{Name: name, Namespace: namespace}
	}
	if revision <= 0 {
		revision += records[0].revision
	}
	if i := slices.IndexFunc(records, func(r record) bool { return r.revision == revision }); i >= 0 {
		return s.read(ctx, records[i])
	}
	if revision == 0 {
		return nil, fmt.Errorf("release %q has no revision before its first", name)
	}
	return nil, &NotFoundError{Name: name, Namespace: namespace, Revision: revision}
}

// Name names a release.
type Name struct{ Namespace, Name string }

// Installed lists the releases of a namespace, or of all, that are not uninstalled.
func (s *Store) Installed(ctx context.Context, namespace string) ([]Name, error) {
	records, err := s.records(ctx, namespace, "")
	var names []Name
	seen := map[Name]bool{}
	for _, r := range records {
		name := Name{Namespace: r.namespace, Name: r.name}
		if !seen[name] && r.status != "uninstalled" {
			names = append(names, name)
		}
		seen[name] = true
	}
	return names, err
}

// records are sorted by release, the latest revision first.
func (s *Store) records(ctx context.Context, namespace, name string) ([]record, error) {
	records, err := s.backend.list(ctx, namespace, name)
	if err != nil {
		return nil, fmt.Errorf("cannot read the release records: %w", err)
	}
	slices.SortFunc(records, func(a, b record) int {
		return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.name, b.name), b.revision-a.revision)
	})
	return records, nil
}

func (s *Store) read(ctx context.Context, r record) (*helm.Release, error) {
	body, err := s.backend.body(ctx, r)
	if err != nil {
		return nil, fmt.Errorf("cannot read the release record %s: %w", r.key, err)
	}
	release, err := decode(body)
	if err != nil {
		return nil, &CorruptError{Key: r.key, Namespace: r.namespace, Err: err}
	}
	release.Labels = r.labels
	return release, nil
}
