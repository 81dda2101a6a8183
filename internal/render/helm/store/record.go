package store

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
	quickgzip "github.com/klauspost/compress/gzip"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/valuereads"
	"github.com/helm-diff2/helm-diff2/plan"
)

const maxUnpacked = 256 << 20

// CorruptError says that a record exists but holds no release.
type CorruptError struct {
	Key, Namespace string
	Err            error
}

func (e *CorruptError) Error() string {
	return fmt.Sprintf("the release record %s in namespace %q is corrupt: %v; restore it from a backup, or delete it to go back "+
		"to the revision before", e.Key, e.Namespace, e.Err)
}

func (e *CorruptError) Unwrap() error { return e.Err }

// storedRelease has the fields of Helm's JSON that a plan needs. It is the same in Helm 3 and 4.
type storedRelease struct {
	Name, Namespace, Manifest string
	Version                   int
	ApplyMethod               string `json:"apply_method"`
	Info                      struct{ Status string }
	Config                    map[string]any
	Hooks                     []struct{ Path, Manifest string }
	Chart                     struct {
		Metadata struct {
			Name, Version, AppVersion string
			Annotations               map[string]string
			Dependencies              []dependency
		}
		Lock   struct{ Dependencies []dependency }
		Values map[string]any
	}
}

type dependency struct{ Name, Version string }

// storedFiles is the bulk of a record, which few plans need.
type storedFiles struct {
	Chart struct {
		Templates, Files []struct {
			Name string
			Data []byte
		}
		Schema []byte
	}
}

var errNoRelease = errors.New("it is not the JSON of a release")

// unpack decodes as it reads, so that the megabytes of a chart's files are never held.
func unpack(body []byte, into any) error {
	data, err := base64.StdEncoding.AppendDecode(nil, body)
	if err != nil {
		return err
	}
	// Helm also reads records that are not compressed.
	text := &io.LimitedReader{R: bytes.NewReader(data), N: maxUnpacked + 1}
	if unpacker, err := quickgzip.NewReader(bytes.NewReader(data)); err == nil {
		text.R = unpacker
	}
	err = json.UnmarshalRead(text, into, jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false))
	switch {
	case text.N == 0:
		return fmt.Errorf("it unpacks to more than the limit of %d MiB", maxUnpacked>>20)
	case err != nil:
		// The decoder's message may quote the values.
		return errNoRelease
	}
	return nil
}

// outlineOf is empty for a record whose files cannot be read.
func outlineOf(body []byte) valuereads.Chart {
	var stored storedFiles
	outline := valuereads.Chart{Templates: map[string][]byte{}}
	if unpack(body, &stored) != nil {
		return outline
	}
	for _, file := range stored.Chart.Templates {
		outline.Templates[file.Name] = file.Data
	}
	for _, file := range stored.Chart.Files {
		outline.Files = append(outline.Files, file.Data)
	}
	return outline
}

// filesOf returns those of the top chart, by their paths in it.
func filesOf(body []byte) (files []helm.File, err error) {
	var stored storedFiles
	err = unpack(body, &stored)
	for _, file := range slices.Concat(stored.Chart.Templates, stored.Chart.Files) {
		files = append(files, helm.File{Path: file.Name, Data: file.Data})
	}
	if len(stored.Chart.Schema) > 0 {
		files = append(files, helm.File{Path: "values.schema.json", Data: stored.Chart.Schema})
	}
	return files, err
}

func crdsOf(body []byte, chart string) ([]helm.File, error) {
	var stored storedFiles
	err := unpack(body, &stored)
	var crds []helm.File
	for _, file := range stored.Chart.Files {
		if strings.HasPrefix(file.Name, "crds/") && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(file.Name))) {
			crds = append(crds, helm.File{Path: path.Join(chart, file.Name), Data: file.Data})
		}
	}
	return crds, err
}

func decode(body []byte) (*helm.Release, error) {
	var stored storedRelease
	if err := unpack(body, &stored); err != nil {
		return nil, err
	}
	if stored.Version < 1 || stored.Info.Status == "" {
		return nil, errNoRelease
	}
	chart := stored.Chart.Metadata
	var hooks []helm.File
	for _, hook := range stored.Hooks {
		hooks = append(hooks, helm.File{Path: hook.Path, Data: []byte(hook.Manifest)})
	}
	versions := map[string]string{}
	for _, subchart := range slices.Concat(chart.Dependencies, stored.Chart.Lock.Dependencies) {
		versions[subchart.Name] = subchart.Version
	}
	return &helm.Release{
		Name: stored.Name, Namespace: stored.Namespace, Status: stored.Info.Status, ServerSide: stored.ApplyMethod == "ssa",
		Chart:    plan.Chart{Name: chart.Name, Version: chart.Version, AppVersion: chart.AppVersion, Revision: stored.Version},
		Manifest: stored.Manifest, Hooks: helm.Stream(hooks),
		Values: stored.Config, Defaults: stored.Chart.Values, Changelog: chart.Annotations[helm.ChangesAnnotation], SubchartVersions: versions,
		CRDs:    func() ([]helm.File, error) { return crdsOf(body, chart.Name) },
		Files:   func() ([]helm.File, error) { return filesOf(body) },
		Outline: func() valuereads.Chart { return outlineOf(body) },
	}, nil
}
