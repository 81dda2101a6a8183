package flux

import (
	"context"
	"slices"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/helm-diff2/helm-diff2/internal/repo"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// applied is what a Kustomization of the cluster has last applied. With no key, only its ciphertext tells whether the
// cluster's values are still the repository's.
type applied struct {
	// digest is that of the objects as kustomize has built them.
	commit, digest string
	placeholders   map[string]bool
	// unknown says why it cannot be told.
	unknown string
}

func (a applied) lacksAny(placeholders []string) bool {
	return a.unknown == "" && slices.ContainsFunc(placeholders, func(placeholder string) bool { return !a.placeholders[placeholder] })
}

func (v *view) appliedBy(ctx context.Context, k *kustomization) applied {
	result, _ := v.lastApplied.Get(k.key, func() (applied, error) { return v.buildApplied(ctx, k), nil })
	return result
}

func (v *view) buildApplied(ctx context.Context, k *kustomization) applied {
	live, _ := v.inCluster(ctx, k.key) // It only sharpens a note.
	if live == nil {
		return applied{unknown: k.key.String() + " cannot be read from the cluster"}
	}
	spec, _ := specOf[kustomizationSpec](live) // The API server has checked it.
	_, commit, isCommit := strings.Cut(fieldpath.Get[string](live.fields, "status", "lastAppliedRevision"), "sha1:")
	if !isCommit || spec.SourceRef.Kind != kindGitRepository {
		return applied{unknown: k.key.String() + " names no commit that it has applied"}
	}
	source, err := v.view(v.known).atCommit(ctx, spec.SourceRef.from(k.key), commit)
	if err != nil {
		return applied{unknown: "the commit " + commit + ", which Flux has applied, is not to be had; fetch it"}
	}
	built, err := v.buildIn(ctx, source, spec)
	if err != nil {
		return applied{unknown: "the commit " + commit + ", which Flux has applied, cannot be built here"}
	}
	a := applied{commit: commit, digest: digestOf(built.Objects), placeholders: map[string]bool{}}
	for _, fields := range built.Objects {
		for _, placeholder := range ciphertextOf(fields) {
			a.placeholders[placeholder] = true
		}
	}
	return a
}

// atCommit asks no server for a commit of the checkout's own.
func (v *view) atCommit(ctx context.Context, source key, commit string) (*artifact, error) {
	spec, onDisk, err := v.gitSource(ctx, source)
	if err != nil {
		return nil, err
	}
	return v.artifacts.Get(digestOf(source, commit), func() (_ *artifact, err error) {
		var repository *repo.Repository
		if onDisk == nil {
			repository, err = v.Repositories.Git(ctx, spec.URL, repo.Ref{Commit: commit, Submodules: spec.RecurseSubmodules})
		} else if repository, err = v.Repositories.Scratch(); err == nil {
			_, err = checkout.Clone(ctx, onDisk.Root, commit, repository.Root, false)
		}
		if err != nil {
			return nil, err
		}
		return v.filtered(repository, spec), nil
	})
}

// withAppliedNames gives each Secret that is generated from encrypted files the name that it has in the cluster, as Flux
// ends that with a hash of the plain text.
func (v *view) withAppliedNames(ctx context.Context, k *kustomization, objects []map[string]any) []map[string]any {
	var renames []string
	for _, fields := range objects {
		id := keyOf(k.spec.KubeConfig.cluster(k.key), fields)
		isGenerated := id.kind == kindSecret && fields["sops"] == nil && withoutHash(id.name) != ""
		if !isGenerated || !v.hasCluster(id) || len(ciphertextOf(fields)) == 0 {
			continue
		}
		if name := v.appliedName(ctx, k, id); name != "" {
			renames = append(renames, `"`+id.name+`"`, `"`+name+`"`)
		}
	}
	if len(renames) == 0 {
		return objects
	}
	var renamed []map[string]any
	_ = utiljson.Unmarshal([]byte(strings.NewReplacer(renames...).Replace(encoded(objects))), &renamed)
	return renamed
}

// appliedName looks in the inventory.
func (v *view) appliedName(ctx context.Context, k *kustomization, secret key) string {
	live, _ := v.inCluster(ctx, k.key) // Without it, the Secret gets placeholders and their note.
	if live == nil {
		return ""
	}
	for _, o := range live.inventory() {
		if o.Kind == kindSecret && o.Namespace == secret.namespace && withoutHash(o.Name) == withoutHash(secret.name) {
			return o.Name
		}
	}
	return ""
}

// withoutHash returns nothing for a name to which kustomize has added none.
func withoutHash(name string) string {
	const digits = 10
	dash := len(name) - digits - 1
	if dash < 1 || name[dash] != '-' || strings.Trim(name[dash+1:], "2456789bcdfghkmt") != "" {
		return ""
	}
	return name[:dash]
}
