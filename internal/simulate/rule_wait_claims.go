package simulate

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// claimNeverBinds finds a claim that nothing gives a volume. Both of Helm's waiters want each claim bound.
func claimNeverBinds(ctx context.Context, v view, t turn) *NeverReady {
	claim := t.effect.after.Fields()
	now, known := t.status()
	underWay := fieldpath.Get[string](claim, "spec", "volumeName") != "" || merge.Annotation(claim, "volume.kubernetes.io/selected-node") != ""
	if !known || now["phase"] == string(core.ClaimBound) || underWay {
		return nil
	}
	// An unbound claim gets the default class later too, if it had none.
	filled := defaultsIn(ctx, v, t.Desired.Namespace).FillIn(claim, true)
	claim = filled.Object
	class, answer := v.get(ctx, classOf(claim))
	lacksClass := class == nil && answer == answered && len(filled.Unknown) == 0
	if !lacksClass && class["volumeBindingMode"] != "WaitForFirstConsumer" {
		return nil
	}
	never := &NeverReady{Why: ClaimLacksClass, Name: classOf(claim).name}
	if !lacksClass {
		if never = withoutConsumer(ctx, v, keyOf(t.Desired)); never == nil {
			return nil
		}
	}
	volumes, answer := v.list(ctx, kind{name: "PersistentVolume"}, "")
	for _, volume := range volumes {
		holder := fieldpath.Get[map[string]any](volume, "spec", "claimRef")
		reserved := holder["name"] == t.Desired.Name && holder["namespace"] == t.Desired.Namespace
		if reserved || lacksClass && holder == nil && classOf(volume) == classOf(claim) {
			return nil
		}
	}
	// Without a class, it is only the volumes that tell.
	if lacksClass && answer != answered {
		return nil
	}
	_, hookMayMakeOne := v.jobs.may(ctx, cluster.Access{Resource: cluster.Core("persistentvolumes").GroupResource()}, "create")
	never.Certain = never.Certain && answer == answered && !hookMayMakeOne
	return never
}

// withoutConsumer returns nil if a pod may come to mount the claim while the deployer waits.
func withoutConsumer(ctx context.Context, v view, claim key) *NeverReady {
	never := &NeverReady{Why: ClaimNotMounted, Certain: true}
	var objects []map[string]any
	for _, e := range slices.Concat(v.inReachOf(claim.namespace), v.around.Unordered.inReachOf(claim.namespace)) {
		if !e.leavesObject() || e.written.Namespace != claim.namespace {
			continue
		}
		// An operator may make pods that mount it. A hook has had its pod, even if it is deleted by now.
		if custom := !admission.BuiltIn(e.written.APIVersion, e.written.Kind); custom && makes(e.written, claim) {
			return nil
		} else if runsPods(e.written) {
			objects = append(objects, e.after.Fields())
		}
	}
	for _, of := range []kind{{name: "Pod"}, {"apps", "Deployment"}, {"apps", "StatefulSet"}, {"apps", "DaemonSet"}, {"batch", "Job"}, {"batch", "CronJob"}} {
		// Most claims are mounted by the release's own pods, and then nothing is listed.
		if slices.ContainsFunc(objects, func(object map[string]any) bool { return object["kind"] != "CronJob" && mounts(object, claim.name) }) {
			return nil
		}
		others, answer := v.list(ctx, of, claim.namespace)
		never.Certain = never.Certain && answer == answered
		for _, other := range others {
			// The items of a list do not tell their kind.
			other = maps.Clone(other)
			other["apiVersion"], other["kind"] = path.Join(of.group, "v1"), of.name
			objects = append(objects, other)
		}
	}
	if i := slices.IndexFunc(objects, func(object map[string]any) bool { return mounts(object, claim.name) }); i >= 0 {
		return &NeverReady{Why: ClaimOfCronJob, Name: fieldpath.Get[string](objects[i], "metadata", "name")}
	}
	return never
}

// mounts reports whether a workload has pods with the claim among their volumes, which is all that the scheduler asks.
func mounts(workload map[string]any, claim string) bool {
	pods := admission.PodsOf(workload)
	if pods == nil || pods.Count == 0 {
		return false
	}
	name := fieldpath.Get[string](workload, "metadata", "name")
	return slices.ContainsFunc(pods.ClaimTemplates, func(template string) bool { return strings.HasPrefix(claim, template+"-"+name+"-") }) ||
		slices.ContainsFunc(pods.Pod.Spec.Volumes, func(volume core.Volume) bool {
			return volume.PersistentVolumeClaim != nil && volume.PersistentVolumeClaim.ClaimName == claim
		})
}
