package admission

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	registration "k8s.io/api/admissionregistration/v1"
	core "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	apiserver "k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/policy/matching"
)

// Request is a creation, an update or a deletion, as admission sees it.
type Request struct {
	Resource schema.GroupVersionResource
	// Versions are all in which the kind is served.
	Versions []string
	// Object is nil for a deletion, and Old for a creation.
	Object, Old map[string]any
	// Namespace returns that of a namespaced object, or nil if it is not known. It is called only if that matters.
	Namespace func() map[string]any
	// Defaulted gives a custom resource the defaults of its CRD, if that is known.
	Defaulted func(map[string]any) map[string]any
	// Defaults is nil if none are known.
	Defaults Defaults
}

func (r Request) subject() *unstructured.Unstructured {
	if r.Object == nil {
		return &unstructured.Unstructured{Object: r.Old}
	}
	return &unstructured.Unstructured{Object: r.Object}
}

func (r Request) attributes() apiserver.Attributes {
	var object, old runtime.Object
	operation, options := apiserver.Update, runtime.Object(&metav1.UpdateOptions{})
	if r.Object == nil {
		operation, options = apiserver.Delete, &metav1.DeleteOptions{}
	} else {
		object = &unstructured.Unstructured{Object: r.Object}
	}
	if r.Old == nil {
		operation, options = apiserver.Create, &metav1.CreateOptions{}
	} else {
		old = &unstructured.Unstructured{Object: r.Old}
	}
	subject := r.subject()
	namespace := subject.GetNamespace()
	// To the server, a namespace lies in itself.
	if r.Resource.GroupResource() == core.Resource("namespaces") {
		namespace = subject.GetName()
	}
	return apiserver.NewAttributesRecord(object, old, subject.GroupVersionKind(), namespace, subject.GetName(), r.Resource, "", operation, options, false, nil)
}

// match says whether a rule applies to a request.
type match int

const (
	misses match = iota
	matches
	// matchesConverted is a rule for another version of the kind, which only the server can convert to.
	matchesConverted
	// mayMatch hangs on a namespace that is not known.
	mayMatch
)

// match asks the API server's own matcher. A nil set of resources takes all.
func (r Request) match(resources *registration.MatchResources) match {
	attributes := r.attributes()
	// Nothing judges a policy or its binding, so that a broken one can be mended. Webhooks also skip their own configurations.
	if kind := attributes.GetKind(); kind.Group == registration.GroupName && strings.Contains(kind.Kind, "AdmissionPolicy") {
		return misses
	}
	if resources == nil {
		return matches
	}
	equivalents := runtime.NewEquivalentResourceRegistry()
	for _, version := range r.Versions {
		equivalents.RegisterKindFor(r.Resource.GroupResource().WithVersion(version), "", attributes.GetKind().GroupKind().WithVersion(version))
	}
	interfaces := &apiserver.RuntimeObjectInterfaces{EquivalentResourceMapper: equivalents}
	matched, resource, _, err := matching.NewMatcher(r.namespaceFor(resources.NamespaceSelector), nil).Matches(attributes, interfaces, criteria{*resources})
	switch {
	case err != nil:
		return mayMatch
	case !matched:
		return misses
	case resource != r.Resource:
		return matchesConverted
	}
	return matches
}

// namespaceFor makes do with the name of a namespace that is not known, if the selector asks for nothing else.
func (r Request) namespaceFor(selector *metav1.LabelSelector) oneNamespace {
	return func() map[string]any {
		if known := r.Namespace(); known != nil {
			return known
		}
		parsed, _ := metav1.LabelSelectorAsSelector(selector) // The matcher has parsed it by now.
		requirements, _ := parsed.Requirements()
		if slices.ContainsFunc(requirements, func(one labels.Requirement) bool { return one.Key() != core.LabelMetadataName }) {
			return nil
		}
		return map[string]any{"metadata": map[string]any{"name": r.attributes().GetNamespace()}}
	}
}

// criteria gives a set of resources the defaults that it has in a cluster.
type criteria struct{ registration.MatchResources }

func (c criteria) GetMatchResources() registration.MatchResources {
	orPoint(&c.MatchPolicy, registration.Equivalent)
	return c.MatchResources
}

func (c criteria) GetParsedNamespaceSelector() (labels.Selector, error) {
	return metav1.LabelSelectorAsSelector(cmp.Or(c.NamespaceSelector, &metav1.LabelSelector{}))
}

func (c criteria) GetParsedObjectSelector() (labels.Selector, error) {
	return metav1.LabelSelectorAsSelector(cmp.Or(c.ObjectSelector, &metav1.LabelSelector{}))
}

// oneNamespace is the lister of a request's own namespace.
type oneNamespace func() map[string]any

var errNamespaceUnknown = errors.New("the namespace is not known")

func (read oneNamespace) Get(string) (*core.Namespace, error) {
	fields := read()
	if fields == nil {
		return nil, errNamespaceUnknown
	}
	namespace := typed[core.Namespace](fields)
	setDefaults(namespace)
	return namespace, nil
}

func (oneNamespace) List(labels.Selector) ([]*core.Namespace, error) { return nil, errNamespaceUnknown }
