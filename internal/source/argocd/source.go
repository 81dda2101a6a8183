package argocd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/helm-diff2/helm-diff2/internal/repo"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/blame"
	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
)

// sourceOf is one source of an Application, while it is resolved.
type sourceOf struct {
	*reading
	source
	app *application
	// instance is the name by which Argo CD knows the Application.
	instance string
	// cluster is the one that it deploys to.
	cluster string
	// repository is nil for a chart of a chart repository.
	repository *repo.Repository
}

// resolved is what is known of a source without rendering it.
type resolved struct {
	inputs []string
	// part is nil for a source that only lends its files.
	part     func(context.Context) (gitops.Part, error)
	declares bool
	// unsearched says that only a download would tell whether it declares any.
	unsearched      bool
	folders         []string
	unchecked       []gitops.Unchecked
	hasPlaceholders bool
	notes           []string
	refusal         buildRefusal
	err             error
}

type tool string

const (
	helmTool      tool = "helm"
	kustomizeTool tool = "kustomize"
	directoryTool tool = "directory"
	pluginTool    tool = "plugin"
)

func (s sourceOf) resolve(ctx context.Context) resolved {
	result, err := s.byTool(ctx)
	if result.err = err; err != nil {
		result.inputs = append(result.inputs, looseInputs(ctx, &s)...)
	}
	if as := s.pluginsTool(); as != "" && as != pluginTool && len(s.Plugin.Env)+len(s.Plugin.Parameters) > 0 {
		result.unchecked = append(result.unchecked, gitops.Unchecked{
			Message: fmt.Sprintf("Its plugin is planned as %s, so the plugin's env and parameters have no effect here.", as), Fix: "See what the plugin makes of them.",
		})
	}
	// By now it has what the files of its folder override.
	written := string(encoded(s.source))
	result.inputs = append(result.inputs, textDigest(written))
	if s.repository != nil && strings.Contains(written, "ARGOCD_APP_REVISION") {
		result.inputs = append(result.inputs, s.revision(ctx))
	}
	for _, repository := range []*repo.Repository{s.repository, s.lent(ctx)} {
		if repository != nil && repository.Tag != "" {
			result.notes = []string{fmt.Sprintf("The range %s of %s resolved to the tag %s.", s.TargetRevision, repo.Redacted(s.RepoURL), repository.Tag)}
		}
	}
	if s.repository != s.Repositories.Own {
		result.folders = nil
	}
	return result
}

// lent returns the repository of a source that has a ref, or nil.
func (s *sourceOf) lent(ctx context.Context) *repo.Repository {
	if s.Ref == "" || s.Chart != "" {
		return nil
	}
	repository, _ := s.open(ctx, s.source) // The source that borrows from it tells of the error.
	return repository
}

func (s *sourceOf) byTool(ctx context.Context) (_ resolved, err error) {
	switch {
	case s.Chart != "", s.isChartArtifact(ctx):
		if tools := s.explicitTools(helmTool); len(tools) > 0 {
			return resolved{}, s.notRun(tools[0])
		}
		return s.packagedChart(ctx)
	case s.Path == "" && len(s.app.Spec.Sources) > 0:
		return resolved{}, nil
	}
	if s.repository, err = s.open(ctx, s.source); err != nil {
		return resolved{}, err
	}
	if path.IsAbs(s.Path) {
		return resolved{}, fmt.Errorf("its path %s is absolute, which Argo CD refuses; drop the first slash", s.Path)
	}
	entries, err := s.repository.List(s.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return resolved{}, fmt.Errorf("its path %s is not in %s", s.Path, cmp.Or(repo.Redacted(s.RepoURL), "this repository"))
	}
	if err = cmp.Or(err, s.override(entries)); err != nil {
		return resolved{}, err
	}
	result, err := s.inFolder(ctx, entries)
	result.folders = append(result.folders, path.Clean(s.Path))
	return result, err
}

// isChartArtifact reports whether the source is a whole OCI artifact that may be a chart. A stand-in tells by its files.
func (s *sourceOf) isChartArtifact(ctx context.Context) bool {
	isWhole := strings.HasPrefix(s.RepoURL, "oci://") && path.Clean(s.Path) == "."
	if !isWhole || len(s.explicitTools(helmTool)) > 0 || s.Ref != "" {
		return false
	}
	if _, err := s.Repositories.Chart(s.RepoURL, "", s.TargetRevision); err == nil {
		return true
	}
	standIn := s.onDisk(ctx, s.source)
	if standIn == nil {
		return true
	}
	entries, _ := standIn.List(".") // It is then no folder of manifests.
	return !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return textfile.IsManifest(entry.Name()) })
}

func (s *sourceOf) inFolder(ctx context.Context, entries []fs.DirEntry) (resolved, error) {
	tools := s.explicitTools("")
	if len(tools) > 1 {
		return resolved{}, fmt.Errorf("a source has both %s and %s, which Argo CD refuses; keep one", tools[0], tools[1])
	}
	switch append(tools, toolOf(entries))[0] {
	case helmTool:
		return s.chartFolder(ctx, entries)
	case kustomizeTool:
		return s.kustomization(ctx)
	case directoryTool:
		return s.directory()
	default:
		return resolved{}, s.notRun(pluginTool)
	}
}

func (s *sourceOf) notRun(t tool) error {
	if t != pluginTool {
		return fmt.Errorf("a source has both a chart and %s; keep one", t)
	}
	return blame.OnAccess(fmt.Errorf("it is rendered by the plugin %s, and no plugin is run; if that amounts to kustomize, helm or directory, say so as in --plugin %s=kustomize",
		cmp.Or(s.Plugin.Name, "that Argo CD picks"), cmp.Or(s.Plugin.Name, unnamedPlugin)))
}

// explicitTools returns those that the source has options for, but for one.
func (s *sourceOf) explicitTools(but tool) []tool {
	given := map[tool]bool{helmTool: isSet(s.Helm), kustomizeTool: isSet(s.Kustomize), directoryTool: isSet(s.Directory)}
	given[s.pluginsTool()] = true
	return slices.DeleteFunc([]tool{pluginTool, helmTool, kustomizeTool, directoryTool}, func(t tool) bool { return !given[t] || t == but })
}

// toolOf goes by a folder's files. As in Argo CD, a kustomization beats a Chart.yaml.
func toolOf(entries []fs.DirEntry) tool {
	found := directoryTool
	for _, entry := range entries {
		switch {
		case entry.IsDir():
		case entry.Name() == "Chart.yaml":
			found = helmTool
		case slices.Contains(konfig.RecognizedKustomizationFileNames(), entry.Name()):
			found = kustomizeTool
		}
	}
	return found
}

func hasFile(entries []fs.DirEntry, name string) bool {
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name && !entry.IsDir() })
}

func (s source) ref() repo.Ref {
	if s.TagPrefix != "" {
		return repo.Ref{Range: s.TargetRevision, TagPrefix: s.TagPrefix, Submodules: true}
	}
	return repo.Ref{Revision: s.TargetRevision, Submodules: true}
}

func (s *sourceOf) open(ctx context.Context, of source) (*repo.Repository, error) {
	if repository := s.onDisk(ctx, of); repository != nil {
		return repository, nil
	}
	if of.RepoURL == "" {
		return nil, errors.New("a source has no repoURL")
	}
	if strings.HasPrefix(of.RepoURL, "oci://") {
		return nil, blame.OnAccess(fmt.Errorf("%s is an OCI artifact, and only charts are pulled; if you have its files, pass --source %[1]s=PATH", repo.Redacted(of.RepoURL)))
	}
	return s.Repositories.Git(ctx, of.RepoURL, of.ref())
}

func (s *sourceOf) onDisk(ctx context.Context, of source) *repo.Repository {
	if s.app.byHand {
		return s.Repositories.Own
	}
	return s.Repositories.OnDisk(ctx, of.RepoURL, of.ref())
}
