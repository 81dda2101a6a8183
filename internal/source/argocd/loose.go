package argocd

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/kustomize"
	"github.com/helm-diff2/helm-diff2/internal/repo"
)

// looseInputs stands for the files of a source that cannot be rendered: all that it names, and what the charts,
// kustomizations and Jsonnet among them name in turn. Of a path with a template or a glob in it, the folder before that counts.
func looseInputs(ctx context.Context, s *sourceOf) (inputs []string) {
	own := looseRepository(ctx, s, s.source)
	folder := fixedPart(s.Path)
	if own != nil && s.Chart == "" && s.Path != "" {
		inputs = allBelow(ctx, s, own, folder)
		// The Application says by this annotation which other changes concern it.
		for written := range strings.SplitSeq(s.app.Metadata.Annotations["argocd.argoproj.io/manifest-generate-paths"], ";") {
			if written = strings.TrimSpace(written); written != "" {
				inputs = append(inputs, allBelow(ctx, s, own, fixedPart(from(s.Path, written)))...)
			}
		}
	}
	for _, written := range s.Helm.paths() {
		repository := own
		lender, name := s.lender(written)
		if lender != nil {
			repository = looseRepository(ctx, s, *lender)
		}
		if helm.Scheme(name) != "" {
			paths := helm.PathsIn(name)
			name = paths[len(paths)-1]
		}
		if repository != nil {
			inputs = append(inputs, allBelow(ctx, s, repository, fixedPart(from(s.Path, s.expand(ctx, name))))...)
		}
	}
	return inputs
}

// looseRepository returns nil for one that is the same for both sides.
func looseRepository(ctx context.Context, s *sourceOf, of source) *repo.Repository {
	if strings.Contains(of.TargetRevision, "{{") {
		of.TargetRevision = ""
	}
	return s.onDisk(ctx, of)
}

// from returns a name as it counts from the top of the repository.
func from(folder, name string) string {
	if path.IsAbs(name) {
		return strings.TrimLeft(name, "/")
	}
	return path.Join(folder, name)
}

func fixedPart(name string) string {
	if open := strings.IndexAny(name, "{*?["); open >= 0 {
		return path.Dir(name[:open] + "x")
	}
	return name
}

func allBelow(ctx context.Context, s *sourceOf, repository *repo.Repository, folder string) (inputs []string) {
	folder = path.Clean(folder)
	files, _ := s.filesOf(ctx, repository)
	files = slices.DeleteFunc(slices.Clone(files), func(name string) bool { return folder != "." && !strings.HasPrefix(name, folder+"/") })
	// It is a file, lies behind a link, or git cannot tell.
	if len(files) == 0 {
		return []string{digestOrError(repository, folder)}
	}
	for _, name := range files {
		inputs = append(inputs, name, digestOrError(repository, name))
		switch dir := path.Dir(name); {
		case path.Base(name) == "Chart.yaml":
			located, _ := s.Repositories.ChartIn(repository, dir)
			inputs = append(inputs, located.Inputs)
		case strings.HasPrefix(strings.ToLower(path.Base(name)), "kustomization"):
			build, _ := s.kustomizations.Get(location{repository, dir}, func() (chartlessBuild, error) {
				return buildWithoutCharts(ctx, kustomize.Options{Files: repository, Dir: dir, AnyFile: true}), nil
			})
			read, _ := s.madeOf(build) // The source has an error already.
			inputs = append(inputs, read.inputs...)
		}
	}
	jsonnet := s.Directory.Jsonnet
	var code []string
	for _, variable := range slices.Concat(jsonnet.ExtVars, jsonnet.TLAs) {
		if variable.Code {
			code = append(code, variable.Value)
		}
	}
	return append(inputs, jsonnetInputs(repository, files, append([]string{folder}, jsonnet.Libs...), code)...)
}

func digestOrError(repository *repo.Repository, name string) string {
	digest, err := repository.Digest(name)
	if err != nil {
		return err.Error()
	}
	return digest
}
