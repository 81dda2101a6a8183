package argocd

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"sigs.k8s.io/yaml"
)

// override applies the files in which `argocd app set` and the image updater keep their changes.
func (s *sourceOf) override(entries []fs.DirEntry) error {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + s.instance + ".yaml"} {
		if !hasFile(entries, name) {
			continue
		}
		name = path.Join(s.Path, name)
		text, err := s.repository.Text(name)
		if err != nil {
			return err
		}
		merged, err := s.patched(text)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		merged.RepoURL, merged.TargetRevision, merged.Path, merged.Chart = s.RepoURL, s.TargetRevision, s.Path, s.Chart
		s.source = merged
	}
	return nil
}

func (s source) patched(text string) (merged source, err error) {
	patch, err := yaml.YAMLToJSON([]byte(text))
	if err != nil || string(patch) == "null" {
		return s, err
	}
	if patch, err = jsonpatch.MergePatch(encoded(s), patch); err != nil {
		return s, err
	}
	err = json.Unmarshal(patch, &merged)
	return merged, err
}
