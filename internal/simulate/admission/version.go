package admission

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
)

// Version is a release of Kubernetes, by the number after "1.".
type Version int

// Newest is the Kubernetes whose types are built in.
func Newest() Version { return 37 }

// ParseVersion reads 1.34, v1.34.2 and v1.34.2-eks-5, but no other major version.
func ParseVersion(text string) (Version, error) {
	parsed, err := version.ParseGeneric(text)
	if err != nil || parsed.Major() != 1 || parsed.Minor() > 999 {
		return 0, fmt.Errorf("%q is no version of Kubernetes; write one such as 1.34", text)
	}
	return Version(parsed.Minor()), nil
}

func (v Version) String() string { return fmt.Sprintf("1.%d", int(v)) }

// Lifecycle says which releases serve a kind in one API version.
type Lifecycle struct {
	// Removed is the first release that no longer does, or 0.
	Introduced, Removed Version
	// Replacement is the API version to use in its place, if there is one.
	Replacement string
}

// RemovedIn reports whether this release no longer serves it.
func (l Lifecycle) RemovedIn(v Version) bool { return l.Removed != 0 && v >= l.Removed }

// forgotten holds what k8s.io/api has dropped, or never had.
func forgotten() map[schema.GroupVersionKind]Lifecycle {
	of := schema.FromAPIVersionAndKind
	return map[schema.GroupVersionKind]Lifecycle{
		of("extensions/v1beta1", "PodSecurityPolicy"):                  {2, 16, ""},
		of("policy/v1beta1", "PodSecurityPolicy"):                      {10, 25, ""},
		of("autoscaling/v2beta1", "HorizontalPodAutoscaler"):           {8, 25, "autoscaling/v2"},
		of("autoscaling/v2beta2", "HorizontalPodAutoscaler"):           {12, 26, "autoscaling/v2"},
		of("batch/v2alpha1", "CronJob"):                                {5, 21, "batch/v1"},
		of("apiextensions.k8s.io/v1beta1", "CustomResourceDefinition"): {7, 22, "apiextensions.k8s.io/v1"},
		of("apiextensions.k8s.io/v1", "CustomResourceDefinition"):      {16, 0, ""},
		of("apiregistration.k8s.io/v1beta1", "APIService"):             {7, 22, "apiregistration.k8s.io/v1"},
		of("apiregistration.k8s.io/v1", "APIService"):                  {10, 0, ""},
	}
}

// BuiltIn reports whether the kind is one of Kubernetes' own, in any release.
func BuiltIn(apiVersion, kind string) bool {
	return cluster.GoType(schema.FromAPIVersionAndKind(apiVersion, kind)) != nil || LifecycleOf(apiVersion, kind) != Lifecycle{}
}

// LifecycleOf returns the zero value for a kind that is not built in.
func LifecycleOf(apiVersion, kind string) Lifecycle {
	id := schema.FromAPIVersionAndKind(apiVersion, kind)
	object := cluster.GoType(id)
	if object == nil || kind == "CustomResourceDefinition" {
		return forgotten()[id]
	}
	var lifecycle Lifecycle
	if dated, found := object.(interface{ APILifecycleIntroduced() (int, int) }); found {
		_, minor := dated.APILifecycleIntroduced()
		lifecycle.Introduced = Version(minor)
	}
	if dated, found := object.(interface{ APILifecycleRemoved() (int, int) }); found {
		_, minor := dated.APILifecycleRemoved()
		lifecycle.Removed, lifecycle.Replacement = Version(minor), replacementOf(id)
	}
	return lifecycle
}

// replacementOf prefers the stable version, as the successor that a type names may be gone too.
func replacementOf(id schema.GroupVersionKind) string {
	if stable := id.GroupKind().WithVersion("v1"); cluster.GoType(stable) != nil {
		return stable.GroupVersion().String()
	}
	if dated, found := cluster.GoType(id).(interface {
		APILifecycleReplacement() schema.GroupVersionKind
	}); found {
		return dated.APILifecycleReplacement().GroupVersion().String()
	}
	return ""
}

// Capabilities returns the built-in APIs that a cluster of this release serves, as templates see them.
func (v Version) Capabilities() []string {
	var served []string
	add := func(id schema.GroupVersionKind) {
		apiVersion := id.GroupVersion().String()
		lifecycle := LifecycleOf(apiVersion, id.Kind)
		// From 1.24 on, new beta APIs are off unless they are switched on, as alpha ones always were.
		newBeta := strings.Contains(id.Version, "beta") && lifecycle.Introduced >= 24 && id.Group != "flowcontrol.apiserver.k8s.io"
		off := newBeta || strings.Contains(id.Version, "alpha")
		inItsTime := lifecycle.Introduced <= v && !lifecycle.RemovedIn(v)
		if inItsTime && !off {
			served = append(served, apiVersion, apiVersion+"/"+id.Kind)
		}
	}
	for id := range scheme.Scheme.AllKnownTypes() {
		// The scheme also holds lists and options, which have no name.
		if _, named := cluster.GoType(id).(interface{ GetName() string }); named {
			add(id)
		}
	}
	for id := range forgotten() {
		add(id)
	}
	slices.Sort(served)
	return slices.Compact(served)
}
