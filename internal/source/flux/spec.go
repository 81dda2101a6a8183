package flux

import (
	"cmp"

	"sigs.k8s.io/kustomize/api/types"
)

// The fields of Flux's objects that bear on a plan.

type reference struct{ Kind, Name, Namespace string }

// from returns what the reference means in an object.
func (r reference) from(holder key) key {
	return key{cluster: holder.cluster, kind: r.Kind, namespace: cmp.Or(r.Namespace, holder.namespace), name: r.Name}
}

type commonMetadata struct{ Labels, Annotations map[string]string }

type kubeConfig struct{ SecretRef, ConfigMapRef reference }

// cluster names the one that an object deploys to.
func (c kubeConfig) cluster(holder key) string {
	if name := cmp.Or(c.SecretRef.Name, c.ConfigMapRef.Name); name != "" {
		return holder.namespace + "/" + name
	}
	return holder.cluster
}

type patch struct {
	Patch  string
	Target *types.Selector
}

type kustomizationSpec struct {
	buildSpec
	SourceRef             reference
	DependsOn             []reference
	Suspend, Prune, Force bool
	DeletionPolicy        string
	KubeConfig            kubeConfig
	CommonMetadata        commonMetadata
	Decryption            struct{ Provider string }
	PostBuild             postBuild
	Ignore                []ignoreRule
}

// buildSpec is what of a Kustomization goes to kustomize.
type buildSpec struct {
	Path, TargetNamespace, NamePrefix, NameSuffix string
	Patches                                       []patch
	Images                                        []types.Image
	Components, BuildMetadata                     []string
	IgnoreMissingComponents                       bool
}

type postBuild struct {
	SubstituteStrategy string
	Substitute         map[string]string
	SubstituteFrom     []dataReference
}

type ignoreRule struct {
	Paths  []string
	Target types.Selector
}

// dataReference names a ConfigMap or a Secret in the namespace of the object that holds it.
type dataReference struct {
	Kind, Name, ValuesKey, TargetPath string
	Optional, Literal                 bool
}

type releaseSpec struct {
	ReleaseName, TargetNamespace, StorageNamespace string

	Chart      *struct{ Spec chartSpec }
	ChartRef   *reference
	Values     map[string]any
	ValuesFrom []dataReference

	PostRenderers      []postRenderer
	PostRenderStrategy string
	CommonMetadata     commonMetadata

	DependsOn  []reference
	Suspend    bool
	KubeConfig kubeConfig
	MaxHistory *int
	Install    struct {
		actionSpec
		CreateNamespace bool
		ServerSideApply *bool
	}
	Upgrade struct {
		actionSpec
		Force, PreserveValues                    bool
		ServerSideApply, ChartNameChangeStrategy string
	}
	Uninstall struct{ DisableHooks bool }
}

type actionSpec struct {
	DisableHooks, DisableTakeOwnership, DisableSchemaValidation bool
	CRDs                                                        string
}

type postRenderer struct {
	Kustomize *struct {
		Patches []patch
		Images  []types.Image
	}
}

// chartSpec is a HelmChart's, or the template of one in a HelmRelease.
type chartSpec struct {
	Chart, Version, ReconcileStrategy string
	SourceRef                         reference
	ValuesFiles                       []string
	IgnoreMissingValuesFiles          bool
}

// sourceSpec is that of a HelmRepository, an OCIRepository or a GitRepository.
type sourceSpec struct {
	URL string
	Ref struct{ Branch, Tag, Semver, SemverFilter, Name, Commit, Digest string }

	Suspend, Insecure, RecurseSubmodules bool
	Ignore                               string
	SparseCheckout                       []string
	Include                              []struct {
		Repository       reference
		FromPath, ToPath string
	}
}

type generatorSpec struct {
	Sources []struct {
		reference
		Alias string
	}
	PathPattern string
	Artifacts   []artifactSpec
}

type artifactSpec struct {
	Name string
	Copy []copySpec
}

type copySpec struct {
	From, To, Strategy string
	Exclude            []string
}
