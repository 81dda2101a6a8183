package argocd

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// The events of hooks, which are the phases of a sync and of a deletion.
const (
	preSync    = "pre-sync"
	duringSync = "sync"
	postSync   = "post-sync"
	preDelete  = "pre-delete"
	postDelete = "post-delete"
)

// The delete policies of hooks.
const (
	beforeCreation = "before-hook-creation"
	onSuccess      = "hook-succeeded"
	onFailure      = "hook-failed"
)

// Arrange returns the objects that Argo CD writes, with its hooks, by wave, kind and name.
func Arrange(objects []*manifest.Object) []*manifest.Object {
	var arranged []*manifest.Object
	for _, object := range lastOfEach(objects) {
		if hook, isWritten := hookOf(object); isWritten {
			copied := *object
			copied.Hook = hook
			arranged = append(arranged, withName(&copied, arranged))
		}
	}
	slices.SortStableFunc(arranged, func(a, b *manifest.Object) int { return cmp.Or(cmp.Compare(Wave(a), Wave(b)), byKindAndName(a, b)) })
	return arranged
}

func byKindAndName(a, b *manifest.Object) int {
	rank := func(object *manifest.Object) uint {
		// The kinds that are not listed come last.
		return uint(strings.Index(kindOrder, " "+object.Kind+" "))
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), strings.Compare(a.Name, b.Name))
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

const kindOrder = " Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy PodDisruptionBudget ServiceAccount Secret ConfigMap" +
	" StorageClass PersistentVolume PersistentVolumeClaim CustomResourceDefinition ClusterRole ClusterRoleBinding Role RoleBinding Service DaemonSet" +
	" Pod ReplicationController ReplicaSet Deployment HorizontalPodAutoscaler StatefulSet Job CronJob IngressClass Ingress APIService "

func lastOfEach(objects []*manifest.Object) (unique []*manifest.Object) {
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
	_, isOwnHook := object.Annotation(HookAnnotation)
	helmEvents, isHelmHook := object.Annotation("helm.sh/hook")
	if isHelmHook = isHelmHook && helmEvents != "crd-install"; !isOwnHook && !isHelmHook {
		return nil, true
	}
	// It stays among the objects, so that one of its name is not taken to leave.
	if IsSkipped(object) {
		return nil, true
	}
	events := translated(listed(object, HookAnnotation), map[string]string{
		"PreSync": preSync, "Sync": duringSync, "PostSync": postSync,
		"SyncFail": "sync-fail", "PreDelete": preDelete, "PostDelete": postDelete,
	})
	if len(events) == 0 {
		events = translated(listed(object, "helm.sh/hook"), map[string]string{
			"pre-install": preSync, "pre-upgrade": preSync, "post-install": postSync, "post-upgrade": postSync,
			preDelete: preDelete, postDelete: postDelete,
		})
	}
	policies := translated(slices.Concat(listed(object, "argocd.argoproj.io/hook-delete-policy"), listed(object, "helm.sh/hook-delete-policy")),
		map[string]string{
			"BeforeHookCreation": beforeCreation, "HookSucceeded": onSuccess, "HookFailed": onFailure, beforeCreation: beforeCreation, onSuccess: onSuccess, onFailure: onFailure,
		})
	if len(policies) == 0 {
		policies = []string{beforeCreation}
	}
	return &manifest.Hook{Events: events, Weight: Wave(object), DeletePolicies: policies}, len(events) > 0
}

func translated(words []string, meanings map[string]string) (all []string) {
	for _, word := range words {
		if meaning := meanings[word]; meaning != "" && !slices.Contains(all, meaning) {
			all = append(all, meaning)
		}
	}
	return all
}

func hasPolicy(object *manifest.Object, policy string) bool {
	return object.Hook != nil && slices.Contains(object.Hook.DeletePolicies, policy)
}

// lasts reports whether a sync leaves a hook in the cluster, under its name.
func lasts(hook *manifest.Object) bool {
	runs := slices.ContainsFunc(hook.Hook.Events, func(event string) bool { return event == preSync || event == duringSync || event == postSync })
	return runs && !isCleanedUp(hook) && !deploy.Expires(hook)
}

// isCleanedUp reports whether the next run of a hook is sure not to meet the last one.
func isCleanedUp(hook *manifest.Object) bool {
	return hasPolicy(hook, onSuccess) || hook.Hook != nil && fieldpath.Get[string](hook.Metadata(), "generateName") != ""
}

// Wave returns that in which an object is written.
func Wave(object *manifest.Object) int {
	for _, annotation := range []string{"argocd.argoproj.io/sync-wave", "helm.sh/hook-weight"} {
		if text, found := object.Annotation(annotation); found {
			if number, err := strconv.Atoi(text); err == nil {
				return number
			}
		}
	}
	return 0
}
