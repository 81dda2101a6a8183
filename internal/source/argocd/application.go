package argocd

import (
	"cmp"
	"encoding/json"
	"reflect"

	"k8s.io/apimachinery/pkg/util/intstr"
	kustomize "sigs.k8s.io/kustomize/api/types"

	byargocd "github.com/helm-diff2/helm-diff2/internal/deploy/argocd"
	"github.com/helm-diff2/helm-diff2/plan"
)

const (
	apiVersion = "argoproj.io/v1alpha1"
	// usualNamespace is where Argo CD is installed, unless something says otherwise.
	usualNamespace = "argocd"

	localServer = "https://kubernetes.default.svc"
	localName   = "in-cluster"
)

type metadata struct {
	Name        string            `json:"name"`
	Namespace   string            `json:"namespace"`
	Annotations map[string]string `json:"annotations"`
	Finalizers  []string          `json:"finalizers"`
}

// application holds the fields of an Application that bear on a plan.
type application struct {
	Metadata metadata `json:"metadata"`
	Spec     struct {
		Project        string   `json:"project"`
		Source         *source  `json:"source"`
		Sources        []source `json:"sources"`
		SourceHydrator *struct {
			DrySource source `json:"drySource"`
		} `json:"sourceHydrator"`
		Destination struct {
			Server    string `json:"server"`
			Name      string `json:"name"`
			Namespace string `json:"namespace"`
		} `json:"destination"`
		SyncPolicy        syncPolicy                   `json:"syncPolicy"`
		IgnoreDifferences []byargocd.IgnoreDifferences `json:"ignoreDifferences"`
	} `json:"spec"`

	// byHand marks one that stands for a folder which no Application deploys.
	byHand bool
	// keepsNulls reports whether a null reaches the cluster. That hangs on who deploys it, which may be found after it is followed.
	keepsNulls func() bool
}

type source struct {
	RepoURL        string `json:"repoURL"`
	TargetRevision string `json:"targetRevision"`
	TagPrefix      string `json:"tagPrefix"`
	Path           string `json:"path"`
	Chart          string `json:"chart"`
	Ref            string `json:"ref"`

	Helm      helmOptions      `json:"helm,omitzero"`
	Kustomize kustomizeOptions `json:"kustomize,omitzero"`
	Directory directoryOptions `json:"directory,omitzero"`
	Plugin    *pluginOptions   `json:"plugin,omitzero"`
}

type pluginOptions struct {
	Name       string `json:"name"`
	Env        []any  `json:"env"`
	Parameters []any  `json:"parameters"`
}

type helmOptions struct {
	ReleaseName             string          `json:"releaseName"`
	Namespace               string          `json:"namespace"`
	ValueFiles              []string        `json:"valueFiles"`
	IgnoreMissingValueFiles bool            `json:"ignoreMissingValueFiles"`
	Values                  string          `json:"values"`
	ValuesObject            json.RawMessage `json:"valuesObject,omitzero"`
	Parameters              []parameter     `json:"parameters"`
	FileParameters          []parameter     `json:"fileParameters"`
	KubeVersion             string          `json:"kubeVersion"`
	APIVersions             []string        `json:"apiVersions"`
	PassCredentials         bool            `json:"passCredentials"`
	SkipCRDs                bool            `json:"skipCrds"`
	SkipTests               bool            `json:"skipTests"`
	SkipSchemaValidation    bool            `json:"skipSchemaValidation"`
}

type parameter struct {
	Name        string `json:"name"`
	Value       string `json:"value"`
	Path        string `json:"path"`
	ForceString bool   `json:"forceString"`
}

type kustomizeOptions struct {
	NamePrefix string   `json:"namePrefix"`
	NameSuffix string   `json:"nameSuffix"`
	Namespace  string   `json:"namespace"`
	Images     []string `json:"images"`
	Replicas   []struct {
		Name  string             `json:"name"`
		Count intstr.IntOrString `json:"count"`
	} `json:"replicas"`
	CommonLabels              map[string]string `json:"commonLabels"`
	ForceCommonLabels         bool              `json:"forceCommonLabels"`
	LabelWithoutSelector      bool              `json:"labelWithoutSelector"`
	LabelIncludeTemplates     bool              `json:"labelIncludeTemplates"`
	CommonAnnotations         map[string]string `json:"commonAnnotations"`
	ForceCommonAnnotations    bool              `json:"forceCommonAnnotations"`
	CommonAnnotationsEnvsubst bool              `json:"commonAnnotationsEnvsubst"`
	Patches                   []kustomize.Patch `json:"patches"`
	Components                []string          `json:"components"`
	IgnoreMissingComponents   bool              `json:"ignoreMissingComponents"`
	KubeVersion               string            `json:"kubeVersion"`
	APIVersions               []string          `json:"apiVersions"`
}

type directoryOptions struct {
	Recurse                bool   `json:"recurse"`
	Include                string `json:"include"`
	Exclude                string `json:"exclude"`
	DisableExtensionFilter bool   `json:"disableExtensionFilter"`
	Jsonnet                struct {
		Libs    []string          `json:"libs"`
		ExtVars []jsonnetVariable `json:"extVars"`
		TLAs    []jsonnetVariable `json:"tlas"`
	} `json:"jsonnet"`
}

type jsonnetVariable struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Code  bool   `json:"code"`
}

func (a *application) sources() []source {
	switch {
	// What the hydrator pushes, and Argo CD then deploys, is rendered from this one.
	case a.Spec.SourceHydrator != nil:
		return []source{a.Spec.SourceHydrator.DrySource}
	case len(a.Spec.Sources) > 0:
		return a.Spec.Sources
	case a.Spec.Source != nil:
		return []source{*a.Spec.Source}
	}
	return nil
}

func (a *application) namespace() string { return cmp.Or(a.Spec.Destination.Namespace, "default") }

// identity names an object of Argo CD. One that lives in another cluster belongs to another Argo CD.
func identity(kind, cluster, namespace, name string) plan.Object {
	if cluster != "" {
		namespace = cluster + "/" + namespace
	}
	return plan.Object{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: name}
}

// isSet reports whether options are given. Argo CD drops empty ones before it picks a tool by them.
func isSet(options any) bool {
	value := reflect.ValueOf(options)
	for _, field := range value.Fields() {
		isCollection := field.Kind() == reflect.Slice || field.Kind() == reflect.Map
		isEmpty := isCollection && field.Len() == 0
		if !field.IsZero() && !isEmpty {
			return true
		}
	}
	return false
}

func (a *application) projectName() string { return cmp.Or(a.Spec.Project, "default") }
