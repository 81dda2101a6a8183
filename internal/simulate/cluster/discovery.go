package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sourcegraph/conc"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"
)

// Resource is where the server keeps the objects of one kind.
type Resource struct {
	schema.GroupVersionResource
	Namespaced bool
}

// Core returns a namespaced resource of the core group.
func Core(resource string) Resource {
	return Resource{GroupVersionResource: schema.GroupVersionResource{Version: "v1", Resource: resource}, Namespaced: true}
}

// API is what a cluster serves. It is read anew in every run: a cache could hide a new CRD.
type API struct {
	Version version.Info
	// Capabilities lists each group/version and group/version/Kind, as Helm gives them to templates.
	Capabilities []string
	// Unanswered holds the API versions that are registered but did not answer.
	Unanswered map[schema.GroupVersion]error

	byVersion map[schema.GroupVersionKind]Resource
	byKind    map[schema.GroupKind]Resource
	listable  map[schema.GroupKind]bool
}

// API returns what the cluster serves, asking it once.
func (c *Client) API() (*API, error) { return c.api() }

func (c *Client) discover() (*API, error) {
	client, err := discovery.NewDiscoveryClientForConfigAndClient(c.config, c.http)
	if err != nil {
		return nil, err
	}
	var server *version.Info
	var versionErr error
	var asking conc.WaitGroup
	asking.Go(func() { server, versionErr = client.ServerVersion() })
	groups, lists, err := client.ServerGroupsAndResources()
	asking.Wait()
	var unanswered map[schema.GroupVersion]error
	// Helm carries on when an aggregated API is down.
	if partial, ok := errors.AsType[*discovery.ErrGroupDiscoveryFailed](err); ok {
		unanswered, err = partial.Groups, nil
	}
	if err = cmp.Or(versionErr, err); apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("the cluster does not tell these credentials what it serves: %w; bind the ClusterRole system:discovery to them", err)
	} else if err != nil {
		return nil, fmt.Errorf("the Kubernetes cluster is unreachable: %w", err)
	}
	api := NewAPI(*server, groups, lists)
	api.Unanswered = unanswered
	return api, nil
}

// NewAPI indexes what discovery has answered.
func NewAPI(server version.Info, groups []*metav1.APIGroup, lists []*metav1.APIResourceList) *API {
	api := &API{Version: server, byVersion: map[schema.GroupVersionKind]Resource{}, byKind: map[schema.GroupKind]Resource{}, listable: map[schema.GroupKind]bool{}}
	capabilities := map[string]bool{}
	for _, group := range groups {
		for _, served := range group.Versions {
			capabilities[served.GroupVersion] = true
		}
	}
	for _, list := range lists {
		for _, served := range list.APIResources {
			capabilities[list.GroupVersion+"/"+served.Kind] = true
			if strings.Contains(served.Name, "/") {
				continue
			}
			kind := schema.FromAPIVersionAndKind(list.GroupVersion, served.Kind)
			resource := Resource{GroupVersionResource: kind.GroupVersion().WithResource(served.Name), Namespaced: served.Namespaced}
			api.byVersion[kind] = resource
			if slices.Contains(served.Verbs, "list") && slices.Contains(served.Verbs, "create") {
				api.listable[kind.GroupKind()] = true
			}
			api.byKind[kind.GroupKind()] = cmp.Or(api.byKind[kind.GroupKind()], resource)
		}
	}
	api.Capabilities = slices.Sorted(maps.Keys(capabilities))
	return api
}

// Resource returns where the kind is served in exactly this version.
func (a *API) Resource(apiVersion, kind string) (Resource, bool) {
	resource, served := a.byVersion[schema.FromAPIVersionAndKind(apiVersion, kind)]
	return resource, served
}

// AnyVersion returns where the kind is served in some version.
func (a *API) AnyVersion(group, kind string) (Resource, bool) {
	resource, served := a.byKind[schema.GroupKind{Group: group, Kind: kind}]
	return resource, served
}

// Serves reports whether the cluster has the resource that a CRD of this name defines.
func (a *API) Serves(name string) bool {
	for _, resource := range a.byKind {
		if resource.GroupResource().String() == name {
			return true
		}
	}
	return false
}

// Uncertain returns the API versions whose discovery failed for a reason that Helm may not meet.
// One that the server itself calls stale is missing for Helm too.
func (a *API) Uncertain() []string {
	var uncertain []string
	for groupVersion, err := range a.Unanswered {
		if _, stale := errors.AsType[discovery.StaleGroupVersionError](err); !stale {
			uncertain = append(uncertain, groupVersion.String())
		}
	}
	slices.Sort(uncertain)
	return uncertain
}
