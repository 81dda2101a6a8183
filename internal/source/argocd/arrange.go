package argocd

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy/apply"
	byargocd "github.com/helm-diff2/helm-diff2/internal/deploy/argocd"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// arrange returns the objects that a sync writes, in its order, with its hooks.
func arrange(objects []*manifest.Object) []*manifest.Object {
	var arranged []*manifest.Object
	for _, object := range lastOfEach(objects) {
		if hook, isWritten := hookOf(object); isWritten {
			copied := *object
			copied.Hook = hook
			arranged = append(arranged, withName(&copied, arranged))
		}
	}
	kinds := strings.Fields(kindOrder)
	// The kinds that are not listed come last.
	slices.Reverse(kinds)
	slices.SortStableFunc(arranged, func(a, b *manifest.Object) int {
		return cmp.Or(cmp.Compare(phase(a), phase(b)), cmp.Compare(wave(a), wave(b)),
			cmp.Compare(slices.Index(kinds, b.Kind), slices.Index(kinds, a.Kind)), strings.Compare(a.Name, b.Name))
	})
	return beforeTheirUsers(arranged)
}

// withName stands in for the name that Argo CD makes of a hook's generateName, the commit and the time.
func withName(object *manifest.Object, others []*manifest.Object) *manifest.Object {
	prefix := fieldpath.Get[string](object.Metadata(), "generateName")
	if object.Hook == nil || object.Name != "" || prefix == "" {
		return object
	}
	name := prefix + "generated"
	for n := 2; slices.ContainsFunc(others, func(o *manifest.Object) bool { return o.Name == name && o.Kind == object.Kind }); n++ {
		name = prefix + "generated-" + strconv.Itoa(n)
	}
	fields, metadata := maps.Clone(object.Fields()), maps.Clone(object.Metadata())
	fields["metadata"], metadata["name"] = metadata, name
	named := object.With(fields, manifest.Format(fields))
	named.Name = name
	return named
}

const kindOrder = `Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy PodDisruptionBudget ServiceAccount Secret ConfigMap
	StorageClass PersistentVolume PersistentVolumeClaim CustomResourceDefinition ClusterRole ClusterRoleBinding Role RoleBinding Service DaemonSet
	Pod ReplicationController ReplicaSet Deployment HorizontalPodAutoscaler StatefulSet Job CronJob IngressClass Ingress APIService`

func lastOfEach(objects []*manifest.Object) (unique []*manifest.Object) {
	idOf := func(o *manifest.Object) manifest.ID {
		id := o.ID()
		id.Hook = false
		return id
	}
	last := map[manifest.ID]int{}
	for i, object := range objects {
		last[idOf(object)] = i
	}
	for i, object := range objects {
		// One with only a generateName is like no other.
		if object.Name == "" || last[idOf(object)] == i {
			unique = append(unique, object)
		}
	}
	return unique
}

// hookOf also reports whether Argo CD ever writes the object. Its own annotation overrules Helm's.
func hookOf(object *manifest.Object) (_ *manifest.Hook, isWritten bool) {
	_, isOwnHook := object.Annotation(byargocd.HookAnnotation)
	helmEvents, isHelmHook := object.Annotation("helm.sh/hook")
	if isHelmHook = isHelmHook && helmEvents != "crd-install"; !isOwnHook && !isHelmHook {
		return nil, true
	}
	// It stays among the objects, so that one of its name is not taken to leave.
	if byargocd.IsSkipped(object) {
		return nil, true
	}
	// A Sync hook runs among the objects, and so finds those of its wave, as one that follows them does.
	events := translated(byargocd.Listed(object, byargocd.HookAnnotation), map[string]string{
		"PreSync": apply.PreSync, "Sync": apply.PostSync, "PostSync": apply.PostSync,
		"SyncFail": "sync-fail", "PreDelete": "pre-delete", "PostDelete": "post-delete",
	})
	if len(events) == 0 {
		events = translated(byargocd.Listed(object, "helm.sh/hook"), map[string]string{
			"pre-install": apply.PreSync, "pre-upgrade": apply.PreSync, "post-install": apply.PostSync, "post-upgrade": apply.PostSync,
			"pre-delete": "pre-delete", "post-delete": "post-delete",
		})
	}
	const before, succeeded, failed = "before-hook-creation", "hook-succeeded", "hook-failed"
	policies := translated(slices.Concat(byargocd.Listed(object, "argocd.argoproj.io/hook-delete-policy"), byargocd.Listed(object, "helm.sh/hook-delete-policy")),
		map[string]string{"BeforeHookCreation": before, "HookSucceeded": succeeded, "HookFailed": failed, before: before, succeeded: succeeded, failed: failed})
	if len(policies) == 0 {
		policies = []string{before}
	}
	return &manifest.Hook{Events: events, Weight: wave(object), DeletePolicies: policies}, len(events) > 0
}

func translated(words []string, meanings map[string]string) (all []string) {
	for _, word := range words {
		if meaning := meanings[word]; meaning != "" && !slices.Contains(all, meaning) {
			all = append(all, meaning)
		}
	}
	return all
}

func phase(object *manifest.Object) int {
	switch {
	case object.Hook == nil:
		return 0
	case slices.Contains(object.Hook.Events, apply.PreSync):
		return -1
	}
	return 1
}

func wave(object *manifest.Object) int {
	for _, annotation := range []string{"argocd.argoproj.io/sync-wave", "helm.sh/hook-weight"} {
		if text, found := object.Annotation(annotation); found {
			if number, err := strconv.Atoi(text); err == nil {
				return number
			}
		}
	}
	return 0
}

// beforeTheirUsers moves each Namespace and CRD ahead of the first object that needs it, whatever its wave.
func beforeTheirUsers(objects []*manifest.Object) []*manifest.Object {
	for i, object := range objects {
		var needs func(*manifest.Object) bool
		switch {
		case object.Kind == "Namespace" && object.Group() == "":
			needs = func(user *manifest.Object) bool { return user.Namespace == object.Name }
		case crd.Is(object):
			needs = func(user *manifest.Object) bool {
				return strings.HasSuffix(object.Name, "."+user.Group()) && user.Kind == fieldpath.Get[string](object.Fields(), "spec", "names", "kind")
			}
		default:
			continue
		}
		if first := slices.IndexFunc(objects[:i], needs); first >= 0 {
			copy(objects[first+1:i+1], objects[first:i])
			objects[first] = object
		}
	}
	return objects
}
