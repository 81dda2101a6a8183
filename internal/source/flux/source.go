package flux

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/repo"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/blame"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
)

// artifact is the files of a source.
type artifact struct {
	repository *repo.Repository
	// files leaves out what the source ignores.
	files fs.FS
	// id is the same for the same files, within one side.
	id, name string
	// commit is set for a clone alone.
	commit  string
	matches memo.Map[string, [][]string]
	charts  memo.Map[string, gitops.Located]
}

// Sources that include each other twice over double the work at each level.
const maxSourcesOfOne = 2000

// manifestSource returns that of a Kustomization.
func (v *view) manifestSource(ctx context.Context, k *kustomization) (*artifact, error) {
	if k.spec.SourceRef.Kind == checkoutKind {
		return v.filtered(v.own, sourceSpec{}), nil
	}
	return v.open(ctx, k.spec.SourceRef.from(k.key), nil)
}

// source returns the spec of one that has a URL.
func (v *view) source(ctx context.Context, k key) (sourceSpec, error) {
	o, err := v.find(ctx, k)
	if err != nil {
		return sourceSpec{}, err
	}
	if o == nil {
		return sourceSpec{}, v.missing(k)
	}
	v.add(o.taint)
	spec, err := specOf[sourceSpec](o)
	v.addInput(spec)
	if v.wasSuspended(ctx, o) {
		v.suspendedSource = k.String()
	}
	if err == nil && spec.URL == "" {
		err = fmt.Errorf("%s has no url", k)
	}
	return spec, err
}

func (v *view) missing(k key) error {
	if v.hasCluster(k) {
		return fmt.Errorf("%s is neither declared nor in the cluster; add it, or correct the reference", k)
	}
	return fmt.Errorf("no Kustomization declares %s; add it, correct the reference, or plan against the cluster that has it", k)
}

// open returns the files of a source. above holds the sources that are being made of it.
func (v *view) open(ctx context.Context, k key, above []key) (*artifact, error) {
	if v.opened++; slices.Contains(above, k) || v.opened > maxSourcesOfOne {
		return nil, fmt.Errorf("%s is made from itself, or from more than %d sources; break the cycle", k, maxSourcesOfOne)
	}
	switch k.kind {
	case kindGitRepository:
		return v.openGit(ctx, k, append(slices.Clip(above), k))
	case kindExternalArtifact:
		return v.generated(ctx, k, append(slices.Clip(above), k))
	case kindOCIRepository:
		return v.openOCI(ctx, k)
	case kindBucket:
		if v.isRoot(k) {
			return v.filtered(v.own, sourceSpec{}), nil
		}
		return nil, blame.OnAccess(fmt.Errorf("its source is the %s, and buckets are not read", k))
	}
	return nil, fmt.Errorf("a source of the kind %q has no files; write GitRepository, OCIRepository, Bucket or ExternalArtifact", k.kind)
}

func (v *view) openOCI(ctx context.Context, k key) (*artifact, error) {
	if v.isUndeclaredRoot(ctx, k) {
		return v.filtered(v.own, sourceSpec{}), nil
	}
	spec, err := v.source(ctx, k)
	if err != nil {
		return nil, err
	}
	url := repo.Redacted(spec.URL)
	repository := v.Repositories.OnDisk(ctx, spec.URL, repo.Ref{})
	if repository == nil && v.isRoot(k) {
		repository = v.own
	}
	if repository == nil {
		return nil, blame.OnAccess(fmt.Errorf("only charts are pulled from a registry, and %s holds files; pass --source %s=PATH with the folder that is pushed there", k, url))
	}
	if repository != v.own {
		v.uncheck("", "The --source for %s stands for whichever version %s names.", url, k)
	}
	return v.filtered(repository, spec), nil
}

func (s sourceSpec) gitRef() repo.Ref {
	ref := repo.Ref{Commit: s.Ref.Commit, Name: s.Ref.Name, Range: s.Ref.Semver, Tag: s.Ref.Tag, Branch: s.Ref.Branch, Submodules: s.RecurseSubmodules}
	if ref.String() == "HEAD" && ref.Name == "" {
		ref.Branch = "master"
	}
	return ref
}

// isRoot reports whether a source is the one that the cluster's folder comes from.
func (v *view) isRoot(k key) bool {
	declared := v.declarations(k)
	return isBootstrap(k) || len(declared) > 0 && declared[0].isOfInstance
}

// isUndeclaredRoot notes it if the cluster has that suspended.
func (v *view) isUndeclaredRoot(ctx context.Context, k key) bool {
	// Where one of its name is declared, any other is a reference that has gone astray.
	if !isBootstrap(k) || len(v.declarations(key{kind: k.kind, name: k.name})) > 0 {
		return false
	}
	// One that cannot be read is taken to run.
	if live, _ := v.inCluster(ctx, k); live != nil && live.isSuspended() {
		v.suspendedSource = k.String()
	}
	return true
}

// gitSource returns the spec of a GitRepository, with the repository if that takes no clone.
func (v *view) gitSource(ctx context.Context, k key) (sourceSpec, *repo.Repository, error) {
	if v.isUndeclaredRoot(ctx, k) {
		return sourceSpec{}, v.own, nil
	}
	spec, err := v.source(ctx, k)
	if err != nil {
		return spec, nil, err
	}
	repository := v.Repositories.OnDisk(ctx, spec.URL, spec.gitRef())
	// The cluster's folder came from there, so it is this repository, even in a fork or a copy that lacks the remote.
	isRenamed := v.isRoot(k) && !v.Repositories.IsOwn(spec.URL)
	if repository == nil && isRenamed {
		repository = v.own
	}
	if repository == v.own && v.hasCluster(k) && !v.isRoot(k) {
		v.noteOtherBranch(ctx, k, spec)
	}
	return spec, repository, nil
}

// noteOtherBranch is for a plan against the cluster, where nothing tells into which branch the files will be merged.
func (v *view) noteOtherBranch(ctx context.Context, k key, spec sourceSpec) {
	root, _ := v.find(ctx, key{kind: kindGitRepository, namespace: k.namespace, name: bootstrapName}) // It only serves a note.
	if root == nil {
		return
	}
	rootSpec, _ := specOf[sourceSpec](root) // Those that use it tell what is wrong with it.
	branchOf := func(s sourceSpec) string { return strings.TrimPrefix(s.gitRef().String(), "refs/heads/") }
	if branchOf(spec) != branchOf(rootSpec) {
		v.uncheck("Plan with --base, which knows the branch of the pull request.",
			"%s follows the branch %s, and the cluster's folder %s. It is planned as if these files reached both.", k, branchOf(spec), branchOf(rootSpec))
	}
}

func (v *view) openGit(ctx context.Context, k key, above []key) (*artifact, error) {
	spec, repository, err := v.gitSource(ctx, k)
	isClone := repository == nil
	if err == nil && isClone {
		repository, err = v.Repositories.Git(ctx, spec.URL, spec.gitRef())
	}
	if err != nil {
		return nil, err
	}
	if repository.Tag != "" {
		v.notes = union(v.notes, []string{fmt.Sprintf("The range %s of %s resolves to the tag %s.", spec.Ref.Semver, k, repository.Tag)})
	}
	own := v.filtered(repository, spec)
	if isClone {
		own = &artifact{repository: repository, files: own.files, id: own.id, name: own.name, commit: repository.Commit}
	}
	if len(spec.Include) == 0 {
		return own, nil
	}
	copies := []copying{{from: own, copySpec: copySpec{From: "**"}}}
	for _, include := range spec.Include {
		included, err := v.open(ctx, reference{Kind: kindGitRepository, Name: include.Repository.Name}.from(k), above)
		if err != nil {
			return nil, err
		}
		copies = append(copies, copying{from: included, copySpec: copySpec{From: path.Join(fromTop(include.FromPath), "**"), To: cmp.Or(include.ToPath, include.Repository.Name)}})
	}
	return v.composed(k, copies)
}

func (r *reading) filtered(repository *repo.Repository, spec sourceSpec) *artifact {
	id, name := digestOf(repository.Root, spec.Ignore, spec.SparseCheckout), "this repository"
	if repository != r.own {
		name = repo.Redacted(spec.URL)
	}
	a, _ := r.artifacts.Get(id, func() (*artifact, error) {
		return &artifact{repository: repository, files: newUnignored(repository, spec), id: id, name: name}, nil
	})
	return a
}
