package settings

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helm-diff2/helm-diff2/internal/source/list"
	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
)

// Only hints are made here, so a look at a file's text will do.

// Helmfiles returns the names that helmfile looks for when it is given none.
func Helmfiles() []string { return []string{"helmfile.yaml", "helmfile.yaml.gotmpl", "helmfile.d"} }

// Sighting is a path that looks like one for a source.
type Sighting struct {
	Key, Path string
	// rank is lower for the likelier ones of a source.
	rank int
}

// sight returns what a file is a sign of. name has slashes.
func sight(name, text string) (_ Sighting, found bool) {
	has := func(pattern string) bool { return regexp.MustCompile("(?m)" + pattern).MatchString(text) }
	dir, depth := path.Dir(name), strings.Count(name, "/")+1
	switch {
	case path.Base(dir) == "helmfile.d":
		return Sighting{"helmfile", dir, depth - 1}, true
	case strings.HasPrefix(path.Base(name), "helmfile"), strings.Contains(text, "helmfiles:") && has(`^helmfiles:`):
		return Sighting{"helmfile", name, depth}, true
	case strings.Contains(text, "releases:") && has(`^releases:`):
		if _, err := list.Parse(text, dir); err == nil {
			return Sighting{ListKey, name, depth}, true
		}
		return Sighting{"helmfile", name, depth}, true
	case path.Base(name) == "Chart.yaml" && dir != ".":
		return Sighting{"charts", path.Dir(dir), depth}, true
	case strings.Contains("/"+name, "/templates/"):
	case path.Base(name) == "gotk-sync.yaml":
		return Sighting{"flux", path.Dir(dir), 0}, true
	case strings.Contains(text, ".toolkit.fluxcd.io/") && has(`^apiVersion: "?(kustomize|helm)\.toolkit\.fluxcd\.io/`):
		return Sighting{"flux", dir, depth}, true
	case strings.Contains(text, "argoproj.io/") && has(`^kind: "?Application(Set)?\b`):
		return Sighting{"argocd", dir, depth}, true
	}
	return Sighting{}, false
}

// Discover returns the likeliest paths for each source in a folder, as they count from there.
func (k Keys) Discover(dir string) []Sighting {
	const mostFiles, mostSightings = 20000, 12
	var seen []Sighting
	files := 0
	// What cannot be read is not seen.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, file fs.DirEntry, err error) error {
		switch files++; {
		case files > mostFiles:
			return fs.SkipAll
		case err != nil, file.IsDir() && name != "." && strings.HasPrefix(file.Name(), "."):
			return fs.SkipDir
		case file.Type().IsRegular() && slices.Contains([]string{".yaml", ".yml", ".gotmpl"}, path.Ext(name)):
			text, _ := textfile.ReadUpTo(filepath.Join(dir, name), 1)
			if one, found := sight(name, text); found && slices.Contains(k.PathKeys(), one.Key) && !slices.Contains(seen, one) {
				seen = append(seen, one)
			}
		}
		return nil
	})
	// Charts beside anything else are what that deploys.
	likeliest := slices.DeleteFunc(slices.Clone(seen), func(one Sighting) bool {
		return slices.ContainsFunc(seen, func(other Sighting) bool {
			return other.Key == one.Key && other.rank < one.rank || one.Key == "charts" && other.Key != "charts"
		})
	})
	return likeliest[:min(len(likeliest), mostSightings)]
}

// Sample returns a file with a target for each sighting.
func Sample(sightings []Sighting) string {
	text, taken := "targets:\n", map[string]bool{}
	for i, one := range sightings {
		name, _, _ := strings.Cut(path.Base(one.Path), ".")
		if name == "helmfile" {
			name = path.Base(path.Dir(one.Path))
		}
		if !regexp.MustCompile(targetName).MatchString(name) {
			name = one.Key
		}
		if taken[name] {
			name = fmt.Sprintf("%s-%d", one.Key, i+1)
		}
		taken[name] = true
		quoted, _ := yaml.Marshal(one.Path) // Any text can be written.
		text += fmt.Sprintf("  %s:\n    %s: %s", name, one.Key, quoted)
	}
	return text
}

// Meant returns the key for what was given as a list and is none, or nothing.
func (k Keys) Meant(name string) string {
	info, err := os.Stat(name)
	switch {
	case err != nil:
	case info.IsDir() && filepath.Base(name) == "helmfile.d":
		return "helmfile"
	case info.IsDir():
		if seen := k.Discover(name); len(seen) > 0 && seen[0].Key != ListKey {
			return seen[0].Key
		}
	case info.Mode().IsRegular():
		text, _ := textfile.Read(name)
		if one, _ := sight(filepath.ToSlash(name), text); one.Key != ListKey && slices.Contains(k.PathKeys(), one.Key) {
			return one.Key
		}
	}
	return ""
}
