package admission

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// arrival says in which release a field came, and in which its feature gate came on by default. In between, the server
// drops the field in silence.
type arrival struct{ known, on Version }

// arrivalOf has the fields that came on in 1.27 or later, of the kinds that charts commonly have. Any other gives the zero
// value. The releases are those of the fixtures in k8s.io/api, and of Kubernetes' pkg/features.
func arrivalOf(field string) arrival {
	const notYet = 999
	switch field {
	case "StatefulSet.persistentVolumeClaimRetentionPolicy":
		return arrival{23, 27}
	case "pod.topologySpreadConstraints.minDomains":
		return arrival{24, 27}
	case "StatefulSet.updateStrategy.rollingUpdate.maxUnavailable":
		return arrival{24, 37}
	case "pod.topologySpreadConstraints.matchLabelKeys":
		return arrival{25, 27}
	case "pod.hostUsers":
		return arrival{25, 33}
	case "pod.schedulingGates", "StatefulSet.ordinals", "PodDisruptionBudget.unhealthyPodEvictionPolicy":
		return arrival{26, 27}
	case "pod.resourceClaims", "container.resources.claims":
		return arrival{26, 34}
	case "container.resizePolicy":
		return arrival{27, 33}
	case "container.restartPolicy", "Job.backoffLimitPerIndex", "Job.maxFailedIndexes", "Job.podReplacementPolicy":
		return arrival{28, 29}
	case "container.lifecycle.preStop.sleep", "container.lifecycle.postStart.sleep":
		return arrival{29, 30}
	case "affinity.matchLabelKeys", "affinity.mismatchLabelKeys":
		return arrival{29, 31}
	case "PersistentVolumeClaim.volumeAttributesClassName", "PersistentVolume.volumeAttributesClassName":
		return arrival{29, 34}
	case "pod.volumes.projected.sources.clusterTrustBundle":
		return arrival{29, 37}
	case "pod.securityContext.appArmorProfile", "container.securityContext.appArmorProfile":
		return arrival{30, 30}
	case "container.volumeMounts.recursiveReadOnly", "Job.successPolicy", "Service.trafficDistribution":
		return arrival{30, 31}
	case "Job.managedBy":
		return arrival{30, 32}
	case "pod.securityContext.supplementalGroupsPolicy":
		return arrival{31, 33}
	case "pod.volumes.image":
		return arrival{31, 35}
	case "pod.securityContext.seLinuxChangePolicy":
		return arrival{32, 33}
	case "pod.resources":
		return arrival{32, 34}
	case "HorizontalPodAutoscaler.behavior.scaleUp.tolerance", "HorizontalPodAutoscaler.behavior.scaleDown.tolerance":
		return arrival{33, 35}
	case "container.lifecycle.stopSignal":
		return arrival{33, notYet}
	case "pod.hostnameOverride", "container.restartPolicyRules", "container.env.valueFrom.fileKeyRef":
		return arrival{34, 35}
	case "pod.volumes.projected.sources.podCertificate":
		return arrival{34, 37}
	case "pod.schedulingGroup":
		return arrival{36, notYet}
	case "pod.evictionResponders", "pod.volumes.emptyDir.mode", "container.volumeMounts.bindMountOptions", "Job.scheduling",
		"pod.volumes.secret.defaultUser", "pod.volumes.configMap.defaultUser", "pod.volumes.projected.defaultUser", "pod.volumes.downwardAPI.defaultUser":
		return arrival{37, notYet}
	}
	return arrival{}
}

// fieldName spells a path as arrivalOf does: from the spec or the container that it is in, and without positions.
func fieldName(kind string, path fieldpath.Path) string {
	name := kind
	for _, step := range path[1:] {
		if step.InList {
			continue
		}
		switch name += "." + step.Key; {
		case step.Key == "spec" && strings.HasSuffix(name, ".template.spec"):
			name = "pod"
		case name == "CronJob.jobTemplate.spec":
			name = "Job"
		case name == "StatefulSet.volumeClaimTemplates.spec":
			name = "PersistentVolumeClaim"
		case name == "pod.containers" || name == "pod.initContainers":
			name = "container"
		case strings.HasPrefix(name, "pod.affinity.pod") && (step.Key == "podAffinityTerm" || strings.HasPrefix(step.Key, "required")):
			name = "affinity"
		}
	}
	return name
}

// without returns a built-in object without the fields that the test picks, and where those were.
func without(fields map[string]any, picks func(arrival, fieldpath.Path) bool) (_ map[string]any, dropped []fieldpath.Path) {
	kind := kindOf(fields)
	if fields["spec"] == nil || kind.Kind == "CustomResourceDefinition" || cluster.GoType(kind) == nil {
		return fields, nil
	}
	if kind.Kind == "Pod" {
		kind.Kind = "pod"
	}
	fields, _ = fieldpath.Rewrite(fields, nil, func(path fieldpath.Path, _, _ any) (any, fieldpath.Edit) {
		if path[0].Key != "spec" || path[len(path)-1].InList {
			return nil, fieldpath.Descend
		}
		if a := arrivalOf(fieldName(kind.Kind, path)); a == (arrival{}) || !picks(a, path) {
			return nil, fieldpath.Descend
		}
		dropped = append(dropped, path)
		return nil, fieldpath.Delete
	})
	return fields, dropped
}

// NewerFields returns the server's words for the fields that its release does not know yet.
func NewerFields(kubernetes Version, fields map[string]any) (unknown []string) {
	_, dropped := without(fields, func(a arrival, _ fieldpath.Path) bool { return kubernetes < a.known })
	for _, path := range dropped {
		for i := range path {
			path[i].Name = "" // The server counts the items of a list.
		}
		unknown = append(unknown, fmt.Sprintf("unknown field %q", path.String()))
	}
	slices.Sort(unknown)
	return unknown
}

// WithoutGatedFields returns the write without the fields that its release drops by default. Those that the live object
// has stay, as their gates must be on.
func (w Write) WithoutGatedFields() (_ Write, differs bool) {
	isOff := func(a arrival, path fieldpath.Path) bool {
		return w.Kubernetes < a.on && (!w.Live || path.Get(w.Before) == nil)
	}
	kept := w
	kept.Before, _ = without(w.Before, isOff)
	kept.After, _ = without(w.After, isOff)
	return kept, !reflect.DeepEqual(kept, w)
}

// WithoutDroppedFields returns After, which is merged from the live object, without the fields that the server is known to
// drop: those that its release does not know, and those behind a gate that it has dropped from the stored manifest.
func (w Write) WithoutDroppedFields() map[string]any {
	after, _ := without(w.After, func(a arrival, path fieldpath.Path) bool {
		droppedBefore := w.Before != nil && path.Get(w.Stored) != nil
		return path.Get(w.Before) == nil && (w.Kubernetes < a.known || w.Kubernetes < a.on && droppedBefore)
	})
	return after
}
