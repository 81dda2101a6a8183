package flux

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

const maxArtifactMiB = 512

// copying is one rule, with From and To as paths of the source and of the artifact.
type copying struct {
	from *artifact
	copySpec
}

// composed returns an artifact that is made of copies from others.
func (r *reading) composed(k key, copies []copying) (*artifact, error) {
	id := k.String()
	for _, c := range copies {
		id = digestOf(id, c.from.id, c.copySpec)
	}
	return r.artifacts.Get(id, func() (*artifact, error) {
		repository, err := r.Repositories.Scratch()
		if err != nil {
			return nil, err
		}
		into := &staging{root: repository.Root}
		for _, c := range copies {
			if err := into.copy(c); err != nil {
				return nil, fmt.Errorf("cannot copy %s into %s: %w", c.From, k, err)
			}
		}
		return &artifact{repository: repository, files: repository, id: id, name: k.String()}, nil
	})
}

// staging is a private folder that holds no links.
type staging struct {
	root  string
	bytes int
}

func (s *staging) path(name string) string { return filepath.Join(s.root, fromTop(name)) }

// copy follows source-watcher, whose ** is one * that takes folders whole.
func (s *staging) copy(c copying) error {
	if c.Strategy == "Extract" {
		return errors.New("the strategy Extract is not followed")
	}
	if !strings.ContainsAny(c.From, "*?[]") {
		return s.copyOne(c)
	}
	matches, err := fs.Glob(c.from.files, c.From)
	if err != nil || len(matches) == 0 {
		return cmp.Or(err, fmt.Errorf("nothing in %s matches", c.from.name))
	}
	base := path.Dir(c.From[:strings.IndexAny(c.From, "*?[]")] + "_")
	for _, match := range matches {
		to := match
		if dir, isContent := strings.CutSuffix(c.From, "/**"); isContent {
			to = strings.TrimPrefix(match, dir+"/")
		}
		if !c.excludes(match, base) {
			if err := s.copyTree(c, match, path.Join(c.To, to), base); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *staging) copyOne(c copying) error {
	from := path.Clean(c.From)
	info, err := fs.Stat(c.from.files, from)
	if err != nil {
		return err
	}
	if info.IsDir() {
		return s.copyTree(c, from, path.Join(c.To, path.Base(from)), from)
	}
	to := c.To
	if there, err := os.Stat(s.path(to)); strings.HasSuffix(to, "/") || (err == nil && there.IsDir()) {
		to = path.Join(to, path.Base(from))
	}
	if c.excludes(from, ".") {
		return nil
	}
	return s.copyTree(c, from, to, ".")
}

func (s *staging) copyTree(c copying, from, to, base string) error {
	return fs.WalkDir(c.from.files, from, func(name string, entry fs.DirEntry, err error) error {
		isExcluded := name != from && c.excludes(name, base)
		switch {
		case err != nil:
			return err
		case isExcluded && entry.IsDir():
			return fs.SkipDir
		case isExcluded, !entry.Type().IsRegular():
			return nil
		}
		content, err := fs.ReadFile(c.from.files, name)
		if err != nil {
			return err
		}
		relative, _ := filepath.Rel(from, name)
		// Only a file that the rule itself matches is merged.
		return s.write(path.Join(to, filepath.ToSlash(relative)), content, c.Strategy == "Merge" && name == from)
	})
}

func (s *staging) write(name string, content []byte, merges bool) error {
	if s.bytes += len(content); s.bytes > maxArtifactMiB<<20 {
		return fmt.Errorf("the artifact is larger than the limit of %d MiB", maxArtifactMiB)
	}
	at := s.path(name)
	if before, missing := os.ReadFile(at); merges && missing == nil {
		below, errBelow := mergedDocuments(before)
		above, errAbove := mergedDocuments(content)
		if errBelow != nil || errAbove != nil {
			return fmt.Errorf("cannot merge %s, which is no map in YAML", name)
		}
		content, _ = yaml.Marshal(fieldpath.Merged(below, above)) // It was decoded from YAML.
	}
	if cmp.Or(os.MkdirAll(filepath.Dir(at), 0o700), os.WriteFile(at, content, 0o600)) != nil {
		return fmt.Errorf("cannot write %s; a file and a folder may have the same name", name)
	}
	return nil
}

func (c copying) excludes(name, base string) bool {
	for _, pattern := range c.Exclude {
		spellings := []string{name, strings.TrimPrefix(name, base+"/")}
		if !strings.Contains(pattern, "/") {
			spellings = append(spellings, path.Base(name))
		}
		for _, spelling := range spellings {
			if doublestar.MatchUnvalidated(pattern, spelling) {
				return true
			}
		}
	}
	return false
}
