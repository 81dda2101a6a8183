package deploy

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// liveHeads holds the heads of a cluster's objects. Each kind is listed once, however many entries ask.
type liveHeads struct {
	lists memo.RetryMap[headsKey, []*manifest.Object]
}

type headsKey struct {
	client    *cluster.Client
	kind      schema.GroupVersionKind
	namespace string
}

// Tracked returns the old side of a deployer that keeps no record: the heads of the live objects that it has marked. Its Unchecked
// names the kinds that could not be listed.
func (c *Cluster) Tracked(ctx context.Context, namespace string, tracks func(head *manifest.Object) bool) (side.Side, error) {
	type found struct {
		heads  []*manifest.Object
		unread string
	}
	api, err := c.Client.API()
	if err != nil {
		return side.Side{}, err
	}
	all, err := parallel.Map(ctx, api.Listable(), func(ctx context.Context, kind schema.GroupVersionKind) (found, error) {
		// These are many, and no deployer writes one.
		if kind.Kind == "Event" {
			return found{}, nil
		}
		heads, err := c.heads.list(ctx, api, headsKey{c.Client, kind, ""})
		if apierrors.IsForbidden(err) && namespace != "" {
			heads, err = c.heads.list(ctx, api, headsKey{c.Client, kind, namespace})
		}
		if apierrors.IsForbidden(err) || apierrors.IsServiceUnavailable(err) || apierrors.IsInternalError(err) {
			return found{unread: kind.Kind}, nil
		}
		return found{heads: slices.DeleteFunc(slices.Clone(heads), func(head *manifest.Object) bool { return !tracks(head) })}, err
	})
	if err != nil {
		return side.Side{}, fmt.Errorf("cannot list the objects that are deployed: %w", err)
	}
	var s side.Side
	var unread []string
	for _, one := range all {
		if s.Objects = append(s.Objects, one.heads...); one.unread != "" {
			unread = append(unread, one.unread)
		}
	}
	if len(unread) > 0 {
		s.Unchecked = []side.Unchecked{{
			Message: fmt.Sprintf("%d kinds could not be listed, such as %s, so one of their objects that leaves is not seen.",
				len(unread), strings.Join(unread[:min(len(unread), 3)], ", ")),
			Fix: "Let these credentials list all kinds, or plan with --base",
		}}
	}
	return s, nil
}

// Heads returns those of the named objects that the cluster has, each once. For one that may not be read it returns the name
// as it was given.
func (c *Cluster) Heads(ctx context.Context, named []*manifest.Object) ([]*manifest.Object, error) {
	api, err := c.Client.API()
	if err != nil {
		return nil, err
	}
	type located struct {
		object *manifest.Object
		at     cluster.Address
	}
	var all []located
	seen := map[manifest.ID]bool{}
	for _, object := range named {
		resource, served := api.Resource(object.APIVersion, object.Kind)
		if !served {
			resource, served = api.AnyVersion(object.Group(), object.Kind)
		}
		id := object.ID()
		if !resource.Namespaced {
			id.Namespace = ""
		}
		if hasAddress := id.Name != "" && (id.Namespace != "" || !resource.Namespaced); served && hasAddress && !seen[id] {
			all, seen[id] = append(all, located{object, cluster.Address{Resource: resource, Namespace: id.Namespace, Name: id.Name}}), true
		}
	}
	heads, err := parallel.Map(ctx, all, func(ctx context.Context, one located) (*manifest.Object, error) {
		live, err := c.Client.GetMetadata(ctx, one.at)
		switch {
		case apierrors.IsForbidden(err) || apierrors.IsInternalError(err):
			return one.object, nil
		case err != nil:
			return nil, fmt.Errorf("cannot read %s %s: %w", one.object.Kind, one.object.Name, err)
		case live == nil:
			return nil, nil
		}
		return headOf(one.at.GroupVersion().WithKind(one.object.Kind), &unstructured.Unstructured{Object: live}), nil
	})
	return slices.DeleteFunc(heads, func(head *manifest.Object) bool { return head == nil }), err
}

func (v *liveHeads) list(ctx context.Context, api *cluster.API, key headsKey) ([]*manifest.Object, error) {
	return v.lists.Get(ctx, key, func() (heads []*manifest.Object, _ error) {
		resource, _ := api.Resource(key.kind.ToAPIVersionAndKind())
		items, err := key.client.List(ctx, resource, key.namespace, cluster.Query{MetadataOnly: true})
		for _, item := range items {
			if live := (&unstructured.Unstructured{Object: item}); !copiesMarks(key.kind.Kind, live) {
				heads = append(heads, headOf(key.kind, live))
			}
		}
		return heads, err
	})
}

// copiesMarks reports whether a controller has made the object, and may have given it the marks of another.
func copiesMarks(kind string, live *unstructured.Unstructured) bool {
	byControlPlane := slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == "kube-controller-manager" || entry.Manager == "k3s"
	})
	mirrorsService := kind == "Endpoints" && byControlPlane
	return metav1.GetControllerOfNoCopy(live) != nil || mirrorsService
}

func headOf(kind schema.GroupVersionKind, live *unstructured.Unstructured) *manifest.Object {
	head := &unstructured.Unstructured{}
	head.SetGroupVersionKind(kind)
	head.SetNamespace(live.GetNamespace())
	head.SetName(live.GetName())
	head.SetLabels(live.GetLabels())
	annotations := maps.Clone(live.GetAnnotations())
	delete(annotations, secrets.LastApplied)
	head.SetAnnotations(annotations)
	named := manifest.Object{APIVersion: head.GetAPIVersion(), Kind: kind.Kind, Namespace: head.GetNamespace(), Name: head.GetName()}
	// A text that no manifest has keeps it from passing for one.
	return named.With(head.Object, "# live")
}
