package argocd

import (
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	kustomize "sigs.k8s.io/kustomize/api/types"

	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
)

const maxBases = 1000

// filesRead is what a build would read, told without building, which takes many times as long.
type filesRead struct {
	inputs, folders      []string
	declares, needsBuild bool
	charts               []gitops.KustomizeChart
}

// scan is what one kustomization names.
type scan struct {
	filesRead
	bases []string
}

// filesOfBuild follows names as they count from a folder, through all the kustomizations that they lead to.
func (r *reading) filesOfBuild(from location, names []string) filesRead {
	var all scan
	for _, name := range names {
		all.add(from, name, false)
	}
	seen := map[string]bool{}
	for i := 0; i < len(all.bases); i++ {
		folder := location{from.repository, all.bases[i]}
		if seen[folder.name] {
			continue
		}
		seen[folder.name] = true
		one, _ := r.kustomizations.Get(folder, func() (*scan, error) { return scanFolder(folder), nil })
		all.inputs, all.bases, all.folders = append(all.inputs, one.inputs...), append(all.bases, one.bases...), append(all.folders, folder.name)
		all.charts = append(all.charts, one.charts...)
		all.declares, all.needsBuild = all.declares || one.declares, all.needsBuild || one.needsBuild
		// Links can make ever longer names of one folder.
		if len(seen) > maxBases {
			all.needsBuild = true
			break
		}
	}
	return all.filesRead
}

func scanFolder(folder location) *scan {
	s := &scan{}
	if name := gitops.KustomizationFile(folder.repository.FS(), folder.name); name != "" {
		s.add(folder, path.Base(name), true)
		var k kustomize.Kustomization
		// The build tells of one that cannot be read.
		if text, _ := folder.repository.Text(name); strings.Contains(strings.ToLower(text), "helmchart") && k.Unmarshal([]byte(text)) == nil {
			k.FixKustomization()
			s.charts = gitops.ChartsOf(&k, folder.repository, folder.name)
		}
	}
	return s
}

// add takes in one name. A configuration is a kustomization or that of a plugin, and names more.
func (s *scan) add(folder location, name string, isConfiguration bool) {
	if strings.Contains(name, "\n") {
		s.addNamedIn(folder, name)
		return
	}
	name = path.Join(folder.name, name)
	info, err := folder.repository.Stat(name)
	if err == nil && info.IsDir() {
		s.bases = append(s.bases, name)
		return
	}
	text, err := folder.repository.Text(name)
	if err != nil {
		// It may be a URL. If it is missing or refused, the build says so.
		s.needsBuild = true
		return
	}
	input := name + " " + textDigest(text)
	isNew := !slices.Contains(s.inputs, input)
	s.inputs, s.declares = append(s.inputs, input), s.declares || mayDeclare(text)
	if isConfiguration && isNew {
		s.addNamedIn(folder, text)
	}
}

func (s *scan) addNamedIn(folder location, text string) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document any
		if decoder.Decode(&document) != nil {
			return
		}
		s.addValue(folder, "", document)
	}
}

func (s *scan) addValue(folder location, key string, value any) {
	switch value := value.(type) {
	case map[string]any:
		// The keys of these are the user's own.
		if slices.Contains([]string{"commonlabels", "commonannotations", "labels", "annotations", "fieldspecs", "fields", "valuesinline", "valueslocal"}, key) {
			return
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			s.addValue(folder, strings.ToLower(key), value[key])
		}
	case []any:
		for _, item := range value {
			s.addValue(folder, key, item)
		}
	case string:
		s.addText(folder, key, value)
	}
}

func (s *scan) addText(folder location, key, value string) {
	switch key {
	case "generators", "transformers", "validators":
		s.needsBuild = true
		s.add(folder, value, true)
	case "charthome":
		s.addFolder(folder, value)
	case "files":
		s.add(folder, value[strings.Index(value, "=")+1:], false)
	case "resources", "bases", "components", "crds", "configurations", "env", "envs", "valuesfile", "additionalvaluesfiles", "targetfilepath":
		s.add(folder, value, false)
	case "path", "paths", "patchesstrategicmerge":
		if !strings.Contains(value, "\n") {
			s.add(folder, value, false)
		}
	}
}

func (s *scan) addFolder(folder location, name string) {
	s.inputs = append(s.inputs, digestOrError(folder.repository, path.Join(folder.name, name)))
}
