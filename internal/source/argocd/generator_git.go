package argocd

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/repo"
)

type gitGenerator struct {
	RepoURL         string            `json:"repoURL"`
	Revision        string            `json:"revision"`
	Directories     []gitPattern      `json:"directories"`
	Files           []gitPattern      `json:"files"`
	PathParamPrefix string            `json:"pathParamPrefix"`
	Values          map[string]string `json:"values"`
}

type gitPattern struct {
	Path    string `json:"path"`
	Exclude bool   `json:"exclude"`
}

func (e *expansion) git(ctx context.Context, g gitGenerator) ([]parameters, error) {
	repository, err := e.Repositories.Git(ctx, g.RepoURL, repo.Ref{Revision: g.Revision, Submodules: true})
	if err != nil {
		return nil, err
	}
	files, err := e.filesOf(ctx, repository)
	if err != nil {
		return nil, err
	}
	var all []parameters
	switch {
	case len(g.Directories) > 0:
		for _, dir := range picked(visibleFolders(files), g.Directories, folderMatcher) {
			all, e.inputs = append(all, e.pathParameters(g, dir, "")), append(e.inputs, dir)
		}
	case len(g.Files) > 0:
		for _, pattern := range g.Files {
			if strings.HasPrefix(pattern.Path, ":") && !strings.HasPrefix(pattern.Path, globMagic) {
				return nil, fmt.Errorf("the path %s has a form of git's that is not followed; write it plainly, or with %s", pattern.Path, globMagic)
			}
		}
		for _, name := range picked(files, g.Files, pathspecMatcher) {
			found, err := e.fileParameters(g, repository, name)
			if err != nil {
				return nil, err
			}
			all = append(all, found...)
		}
	default:
		return nil, errors.New("a git generator has neither directories nor files")
	}
	for i := 0; err == nil && i < len(all); i++ {
		err = e.addValues(all[i], g.Values)
	}
	return all, err
}

func (r *reading) filesOf(ctx context.Context, repository *repo.Repository) ([]string, error) {
	return r.listings.Get(repository, func() ([]string, error) { return repository.Committable(ctx) })
}

// picked returns the names that a pattern includes and none excludes, whatever their order.
func picked(names []string, patterns []gitPattern, matcher func(string) func(string) bool) []string {
	included, excluded := map[string]bool{}, map[string]bool{}
	for _, pattern := range patterns {
		matches, into := matcher(pattern.Path), included
		if pattern.Exclude {
			into = excluded
		}
		for _, name := range names {
			if matches(name) {
				into[name] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(included)), func(name string) bool { return excluded[name] })
}

// visibleFolders returns those that hold a file, as git has no others, and that lie in none whose name starts with a dot.
func visibleFolders(files []string) []string {
	folders := map[string]bool{}
	for _, name := range files {
		for dir := path.Dir(name); dir != "." && !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	return slices.DeleteFunc(slices.Collect(maps.Keys(folders)), func(dir string) bool { return strings.Contains("/"+dir, "/.") })
}

func folderMatcher(pattern string) func(string) bool {
	return func(name string) bool {
		matches, _ := path.Match(pattern, name) // Argo CD passes over a pattern that does not parse.
		return matches
	}
}

// globMagic starts a pattern of git in which * stops at slashes.
const globMagic = ":(glob)"

// pathspecMatcher follows `git ls-files`, as Argo CD does by default: * passes slashes, and a folder stands for all in it.
func pathspecMatcher(pattern string) func(string) bool {
	pattern, isGlob := strings.CutPrefix(pattern, globMagic)
	pattern = path.Clean(pattern)
	wildcards := strings.NewReplacer(`\\\*`, `\*`, `\\\?`, `\?`, `\\\[`, `\[`, `\*`, ".*", `\?`, ".", `\[!`, "[^", `\[\^`, "[^", `\[`, "[", `\]`, "]")
	expression, err := regexp.Compile("(?s)^" + wildcards.Replace(regexp.QuoteMeta(pattern)) + "$")
	return func(name string) bool {
		isLiteral := pattern == "." || name == pattern || strings.HasPrefix(name, pattern+"/")
		isMatched := err == nil && expression.MatchString(name)
		if isGlob {
			isMatched, _ = doublestar.Match(pattern, name) // One that does not parse matches nothing.
		}
		return isLiteral || isMatched
	}
}

// fileParameters reads a file that holds one map, or a list of them.
func (e *expansion) fileParameters(g gitGenerator, repository *repo.Repository, name string) ([]parameters, error) {
	text, err := repository.Text(name)
	if err != nil {
		return nil, err
	}
	e.inputs = append(e.inputs, name, textDigest(text))
	all := []parameters{nil}
	if err := yaml.Unmarshal([]byte(text), &all[0]); err != nil {
		if yaml.Unmarshal([]byte(text), &all) != nil {
			return nil, fmt.Errorf("%s is neither a map nor a list of maps: %w", name, err)
		}
	}
	for i, written := range all {
		if all[i] = flatParameters(written); e.isGo() {
			all[i] = parameters{}
			maps.Copy(all[i], written)
		}
		maps.Copy(all[i], e.pathParameters(g, path.Dir(name), path.Base(name)))
	}
	return all, nil
}

func (e *expansion) pathParameters(g gitGenerator, dir, filename string) parameters {
	names := parameters{"basename": path.Base(dir), "basenameNormalized": normalized(path.Base(dir))}
	if filename != "" {
		names["filename"], names["filenameNormalized"] = filename, normalized(filename)
	}
	if e.isGo() {
		names["path"], names["segments"] = dir, strings.Split(dir, "/")
		if g.PathParamPrefix != "" {
			return parameters{g.PathParamPrefix: parameters{"path": names}}
		}
		return parameters{"path": names}
	}
	key := strings.TrimPrefix(g.PathParamPrefix+".path", ".")
	p := flatParameters(parameters{key: names})
	p[key] = dir
	for i, segment := range strings.Split(dir, "/") {
		p[fmt.Sprintf("%s[%d]", key, i)] = segment
	}
	return p
}
