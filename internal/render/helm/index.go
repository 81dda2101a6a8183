package helm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/memo"
)

// Indexes parses each repository's index once. Helm would parse it for each chart, which takes seconds and
// half a gigabyte for a large one, so it is handed an index of that chart alone.
type Indexes[Versions any] struct {
	// Load reads an index file as Helm does, and returns each chart's versions.
	Load func(path string) (map[string]Versions, error)

	cached  memo.Map[string, map[string]Versions]
	fetched memo.Map[Source, map[string]Versions]
}

// CacheFor returns the repository cache in which to look a reference up. For repo/name, that is the empty folder
// private, with the chart's part of the index put into it.
func (x *Indexes[Versions]) CacheFor(reference, cache, private string) string {
	repository, chart, named := strings.Cut(reference, "/")
	if !named || strings.Contains(reference, "://") {
		return cache
	}
	name := repository + "-index.yaml"
	entries, err := x.cached.Get(name, func() (map[string]Versions, error) { return x.Load(filepath.Join(cache, name)) })
	if err != nil || os.WriteFile(filepath.Join(private, name), indexOf(chart, entries), 0o600) != nil {
		// Helm says what is wrong with the repository.
		return cache
	}
	return private
}

// Fetched returns the chart's part of the index at source.Repo, which only the first caller fetches.
func (x *Indexes[Versions]) Fetched(source Source, fetch func() (*bytes.Buffer, error)) (*bytes.Buffer, error) {
	chart := strings.TrimSpace(source.Chart)
	source.Chart, source.Version = "", ""
	entries, err := x.fetched.Get(source, func() (map[string]Versions, error) {
		index, err := fetch()
		if err != nil {
			return nil, err
		}
		file, err := os.CreateTemp("", "index-*.yaml")
		if err != nil {
			return nil, err
		}
		defer os.Remove(file.Name())
		_, err = index.WriteTo(file)
		if err = cmp.Or(err, file.Close()); err != nil {
			return nil, err
		}
		return x.Load(file.Name())
	})
	return bytes.NewBuffer(indexOf(chart, entries)), err
}

func indexOf[Versions any](chart string, entries map[string]Versions) []byte {
	alone := map[string]Versions{}
	if versions, listed := entries[chart]; listed {
		alone[chart] = versions
	}
	index, _ := json.Marshal(map[string]any{"apiVersion": "v1", "entries": alone}) // They were read by way of JSON.
	return index
}
