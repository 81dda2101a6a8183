package store

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	quickgzip "github.com/klauspost/compress/gzip"

	"github.com/helm-diff2/helm-diff2/internal/helm"
	"github.com/helm-diff2/helm-diff2/internal/valuereads"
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
		Files  []storedFile
	}
}

type dependency struct{ Name, Version string }

type storedFile struct {
	Name string
	Data []byte
}

func unpack(body []byte) ([]byte, error) {
	data, err := base64.StdEncoding.AppendDecode(nil, body)
	if err != nil {
		return nil, err
	}
	// Helm also reads records that are not compressed.
	if unpacker, err := quickgzip.NewReader(bytes.NewReader(data)); err == nil {
		if data, err = io.ReadAll(io.LimitReader(unpacker, maxUnpacked+1)); err != nil {
			return nil, err
		}
		if len(data) > maxUnpacked {
			return nil, fmt.Errorf("it unpacks to more than the limit of %d MiB", maxUnpacked>>20)
		}
	}
	return data, nil
}

// outlineOf is empty for a record that cannot be read, which decode has told of.
func outlineOf(body []byte) valuereads.Chart {
	var stored struct {
		Chart struct{ Templates, Files []storedFile }
	}
	outline := valuereads.Chart{Templates: map[string][]byte{}}
	if data, err := unpack(body); err != nil || json.Unmarshal(data, &stored) != nil {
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

func decode(body []byte) (*helm.Release, error) {
	data, err := unpack(body)
	if err != nil {
		return nil, err
	}
	var stored storedRelease
	err = json.Unmarshal(data, &stored)
	isRelease := stored.Version >= 1 && stored.Info.Status != ""
	if err != nil || !isRelease {
		return nil, errors.New("it is not the JSON of a release")
	}
	chart := stored.Chart.Metadata
	var hooks, crds []helm.File
	for _, hook := range stored.Hooks {
		hooks = append(hooks, helm.File{Path: hook.Path, Data: []byte(hook.Manifest)})
	}
	for _, file := range stored.Chart.Files {
		if strings.HasPrefix(file.Name, "crds/") && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(file.Name))) {
			crds = append(crds, helm.File{Path: path.Join(chart.Name, file.Name), Data: file.Data})
		}
	}
	versions := map[string]string{}
	for _, subchart := range slices.Concat(chart.Dependencies, stored.Chart.Lock.Dependencies) {
		versions[subchart.Name] = subchart.Version
	}
	return &helm.Release{
		Name: stored.Name, Namespace: stored.Namespace, Status: stored.Info.Status, ServerSide: stored.ApplyMethod == "ssa",
		Chart:    plan.Chart{Name: chart.Name, Version: chart.Version, AppVersion: chart.AppVersion, Revision: stored.Version},
		Manifest: stored.Manifest, Hooks: helm.Stream(hooks), CRDs: helm.Stream(crds),
		Values: stored.Config, Defaults: stored.Chart.Values, Changelog: chart.Annotations[helm.ChangesAnnotation], SubchartVersions: versions,
		Outline: func() valuereads.Chart { return outlineOf(body) },
	}, nil
}
