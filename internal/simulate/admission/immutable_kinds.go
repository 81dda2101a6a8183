package admission

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// immutableRule returns nil for a kind, written Kind.group, of which every field may change.
func immutableRule(kind string) func(*update) {
	keep := func(paths ...string) func(*update) { return func(u *update) { u.keep(paths...) } }
	switch kind {
	case "Deployment.apps", "DaemonSet.apps", "ReplicaSet.apps":
		return keepSelector
	case "StatefulSet.apps":
		return keepStatefulSet
	case "Job.batch":
		return keepJob
	case "Pod":
		return keepPod
	case "Service":
		return keepService
	case "PersistentVolumeClaim":
		return keepClaim
	case "PersistentVolume":
		return keepVolume
	case "ConfigMap", "Secret":
		return keepData
	case "ResourceQuota":
		return keepScopes
	case "CustomResourceDefinition.apiextensions.k8s.io":
		return keepDefinition
	case "CSIDriver.storage.k8s.io":
		return keepDriver
	case "RoleBinding.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io":
		return keep("roleRef")
	case "StorageClass.storage.k8s.io":
		return keep("provisioner", "parameters", "reclaimPolicy", "volumeBindingMode")
	case "VolumeAttributesClass.storage.k8s.io":
		return keep("driverName", "parameters")
	case "CSIStorageCapacity.storage.k8s.io":
		return keep("storageClassName", "nodeTopology")
	case "PriorityClass.scheduling.k8s.io":
		return keep("value", "preemptionPolicy")
	case "IngressClass.networking.k8s.io":
		return keep("spec.controller")
	case "IPAddress.networking.k8s.io":
		return keep("spec.parentRef")
	case "RuntimeClass.node.k8s.io":
		return keep("handler")
	case "EndpointSlice.discovery.k8s.io":
		return keep("addressType")
	case "ControllerRevision.apps":
		return keep("data")
	case "VolumeAttachment.storage.k8s.io":
		return keep("spec")
	case "ResourceClaim.resource.k8s.io", "ResourceClaimTemplate.resource.k8s.io":
		return keepDeviceRequests
	}
	return nil
}

func keepSelector(u *update) {
	// The beta versions let it change.
	if kindOf(u.After).Version == "v1" {
		u.keep("spec.selector")
	}
}

func keepStatefulSet(u *update) {
	u.keep("spec.selector", "spec.serviceName", "spec.podManagementPolicy", "spec.volumeClaimTemplates")
	if u.Kubernetes < 33 {
		u.keep("spec.revisionHistoryLimit")
	}
}

func keepJob(u *update) {
	u.keepSince(22, "spec.completionMode")
	u.keepSince(26, "spec.podFailurePolicy")
	u.keepSince(29, "spec.backoffLimitPerIndex")
	u.keepSince(31, "spec.successPolicy")
	u.keepSince(32, "spec.managedBy")
	if u.is("spec.manualSelector") == true {
		u.keep("spec.selector")
	}
	elastic := u.Kubernetes >= 27 && u.is("spec.completionMode") == "Indexed" && u.is("spec.completions") == u.is("spec.parallelism")
	// A patch leaves the default that the Job has, which a manifest that sets parallelism alone does not show.
	defaultStays := u.is("spec.completions") == nil && u.was("spec.completions") == int64(1)
	if !elastic && !defaultStays {
		u.keep("spec.completions")
	}
	var free []string
	if u.was("spec.suspend") == true && u.Kubernetes >= 23 {
		free = []string{"metadata", "nodeAffinity", "affinity", "nodeSelector", "tolerations", "schedulingGates"}
		if u.Kubernetes >= 36 {
			free = append(free, "resources")
		}
	}
	if !u.Live {
		// The server has added these labels, which a chart may spell out.
		free = append(free, "job-name", "controller-uid", batch.JobNameLabel, batch.ControllerUidLabel)
	}
	u.keepBut("spec.template", free...)
}

func keepPod(u *update) {
	// Admission and the scheduler fill in some of these, and the others may change in some way.
	u.keepBut("spec", "image", "imagePullPolicy", "activeDeadlineSeconds", "tolerations", "schedulingGates", "nodeSelector", "affinity",
		"nodeName", "priority", "preemptionPolicy", "serviceAccountName", "imagePullSecrets", "resources", "overhead")
	for _, change := range u.changes("spec.containers") {
		// What only one side has may be a default, or come from a LimitRange.
		bothSet := change.Before != nil && change.After != nil
		if bothSet && len(change.Path) > 3 && change.Path[3].Key == "resources" {
			u.refuse(change.Path.String(), "field is immutable")
		}
	}
}

func keepService(u *update) {
	if u.was("spec.type") == "ExternalName" || u.is("spec.type") == "ExternalName" {
		return
	}
	// What the server has allocated, it keeps where an update leaves it out.
	switch address := u.is("spec.clusterIP"); address {
	case nil:
	case core.ClusterIPNone:
		u.keep("spec.clusterIP")
	default:
		u.keepFilledIn("spec.clusterIP")
	}
	primary := func(families any) any { return fieldpath.Path{{InList: true}}.Get(families) }
	was, is := primary(u.was("spec.ipFamilies")), primary(u.is("spec.ipFamilies"))
	if was != nil && is != nil && was != is && u.was("spec.clusterIP") != core.ClusterIPNone {
		u.refuse("spec.ipFamilies[0]", "may not change once set")
	}
	if u.was("spec.type") != "LoadBalancer" || u.is("spec.type") != "LoadBalancer" {
		return
	}
	// Some clouds' webhooks give each balancer a class.
	if u.is("spec.loadBalancerClass") != nil && u.Kubernetes >= 22 {
		u.keepFilledIn("spec.loadBalancerClass")
	} else {
		u.keepSince(22, "spec.loadBalancerClass")
	}
	staysLocal := u.was("spec.externalTrafficPolicy") == "Local" && u.is("spec.externalTrafficPolicy") == "Local"
	if staysLocal && u.is("spec.healthCheckNodePort") != nil {
		u.keepFilledIn("spec.healthCheckNodePort")
	}
}

func keepClaim(u *update) {
	const size = "spec.resources.requests.storage"
	u.keepBut("spec", "storage", "storageClassName", "volumeName", "volumeAttributesClassName", "dataSource", "dataSourceRef")
	for _, path := range []string{"spec.storageClassName", "spec.volumeName"} {
		// A live claim that has none may be given one.
		if u.was(path) != nil || !u.Live {
			u.keepFilledIn(path)
		}
	}
	// The server copies each of these to the other.
	for _, path := range []string{"spec.dataSource", "spec.dataSourceRef"} {
		if u.was(path) != nil && u.is(path) != nil {
			u.keep(path)
		}
	}
	class := fieldpath.Path{}.Key("metadata").Key("annotations").Key(core.BetaStorageClassAnnotation)
	movesToField := class.Get(u.After) == nil && class.Get(u.Before) == u.is("spec.storageClassName")
	if class.Get(u.Before) != class.Get(u.After) && !movesToField {
		u.refuse(class.String(), "field is immutable")
	}
	was, _ := quantity(u.was(size))
	is, _ := quantity(u.is(size))
	capacity, _ := quantity(u.was("status.capacity.storage"))
	// After an expansion that failed, a claim may go back to anything above what it has.
	recovers := u.Live && u.Kubernetes >= 32 && is.Cmp(capacity) > 0
	switch {
	case u.Live && u.was("status.phase") != string(core.ClaimBound) && is.Cmp(was) != 0:
		u.refuse(size, "field is immutable until the claim is bound")
	case is.Cmp(was) < 0 && !recovers:
		u.refuse(size, "a claim cannot shrink")
	}
}

// Grows reports whether a claim asks for more than before.
func Grows(before, after map[string]any) bool {
	was, known := quantity(fieldpath.Get[any](Defaulted(before), "spec", "resources", "requests", "storage"))
	is, _ := quantity(fieldpath.Get[any](Defaulted(after), "spec", "resources", "requests", "storage"))
	return known && is.Cmp(was) > 0
}

func keepVolume(u *update) {
	u.keep("spec.volumeMode")
	before, after := typed[core.PersistentVolume](u.Before).Spec, typed[core.PersistentVolume](u.After).Spec
	sources := cluster.Untyped(&before.PersistentVolumeSource)
	maps.Copy(sources, cluster.Untyped(&after.PersistentVolumeSource))
	for _, source := range slices.Sorted(maps.Keys(sources)) {
		// These have defaults, or may be added later.
		u.keepBut("spec."+source, "controllerExpandSecretRef", "iscsiInterface", "pool", "user", "keyring", "cachingMode", "kind", "storageMode")
	}
	if before.NodeAffinity != nil {
		// A label's old name may give way to its new one.
		u.keepBut("spec.nodeAffinity", "key")
	}
}

func keepData(u *update) {
	u.keep("type")
	if u.was("immutable") != true {
		return
	}
	// Naming the keys of a Secret tells nothing that its diff does not.
	u.keepSince(19, "immutable", "data", "binaryData")
}

func keepScopes(u *update) {
	sorted := func(quota map[string]any) []core.ResourceQuotaScope {
		return slices.Compact(slices.Sorted(slices.Values(typed[core.ResourceQuota](quota).Spec.Scopes)))
	}
	if !slices.Equal(sorted(u.Before), sorted(u.After)) {
		u.refuse("spec.scopes", "field is immutable")
	}
}

func keepDriver(u *update) {
	u.keep("spec.attachRequired", "spec.volumeLifecycleModes")
	if u.Kubernetes < 30 {
		u.keep("spec.podInfoOnMount", "spec.fsGroupPolicy")
	}
}

func keepDeviceRequests(u *update) {
	u.keepBut("spec", "allocationMode", "count", "operator")
}

func keepDefinition(u *update) {
	u.keep("spec.group", "spec.scope", "spec.names.kind", "spec.names.plural")
	stored := fieldpath.Get[[]any](u.was("status.storedVersions"))
	for _, version := range fieldpath.Get[[]any](u.was("spec.versions")) {
		if fieldpath.Get[bool](version, "storage") && len(stored) == 0 {
			stored = []any{fieldpath.Get[any](version, "name")}
		}
	}
	for _, name := range stored {
		kept := slices.ContainsFunc(fieldpath.Get[[]any](u.is("spec.versions")), func(version any) bool {
			return reflect.DeepEqual(fieldpath.Get[any](version, "name"), name)
		})
		if !kept {
			u.refuse("spec.versions", fmt.Sprintf("objects have been stored as %v, so that version must stay until they are migrated", name))
		}
	}
}
