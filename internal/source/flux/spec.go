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

// dependency is an item of dependsOn.
type dependency struct {
	reference
	ReadyExpr string
}

// commonSpec is what a Kustomization, a HelmRelease and a ResourceSet share.
type commonSpec struct {
	DependsOn          []dependency
	Suspend            bool
	KubeConfig         kubeConfig
	CommonMetadata     commonMetadata
	ServiceAccountName string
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
	commonSpec
	SourceRef      reference
	Prune, Force   bool
	DeletionPolicy string
	Decryption     struct{ Provider string }
	PostBuild      postBuild
	Ignore         []ignoreRule
}

// isSame reports whether the two specs apply the same objects in the same way.
func (s kustomizationSpec) isSame(other kustomizationSpec) bool {
	s.DependsOn, other.DependsOn = nil, nil
	return encoded(s) == encoded(other)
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
	commonSpec
	ReleaseName, TargetNamespace, StorageNamespace string
	// Interval is the chart's too, unless that has its own. It bears on no object.
	Interval any

	Chart      *struct{ Spec chartSpec }
	ChartRef   *reference
	Values     map[string]any
	ValuesFrom []dataReference

	PostRenderers      []postRenderer
	PostRenderStrategy string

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
	Uninstall struct {
		DisableHooks        bool
		DeletionPropagation string
	}
	WaitStrategy     struct{ Name string }
	HealthCheckExprs []any
	DriftDetection   struct {
		Mode   string
		Ignore []ignoreRule
	}
}

// packing stands for the HelmChart that Flux makes of the spec. With any edit of that, the chart is packed anew.
func (s releaseSpec) packing() string {
	if s.Chart == nil {
		return ""
	}
	// The cluster's spec has the defaults.
	chart := s.Chart.Spec
	chart.Version, chart.ReconcileStrategy = cmp.Or(chart.Version, "*"), cmp.Or(chart.ReconcileStrategy, "ChartVersion")
	if chart.Interval == nil {
		chart.Interval = s.Interval
	}
	return digestOf(encoded(chart))
}

type actionSpec struct {
	DisableHooks, DisableTakeOwnership, DisableSchemaValidation bool
	DisableWait, DisableWaitForJobs                             bool
	CRDs                                                        string
	Strategy                                                    struct{ Name string }
	Remediation                                                 struct {
		Retries              int
		RemediateLastFailure bool
		Strategy             string
	}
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
	Interval                          any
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
