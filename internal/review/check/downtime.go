package check

import (
	"github.com/helm-diff2/helm-diff2/internal/simulate/serving"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func downtime(in *Input, _ *manifest.Object, outage serving.Outage) *plan.Finding {
	if outage.Lasts {
		return nil
	}
	finding := &plan.Finding{Code: plan.Downtime, Severity: plan.Warning}
	workload := shortName(outage.Workload)
	var why, cure string
	switch outage.Cause {
	case serving.OldPodsLackLabel:
		why = in.lackOfOldPods(outage)
		cure = "Select only on labels that the old and the new pods share. To change the selector, label the pods in one deploy, and select on that in the next."
	case serving.OldPodsLackPort:
		why, cure = in.lackOfOldPods(outage), "Give the targetPort as a number in this deploy, and by its new name in the next."
	case serving.WorkloadLeaves, serving.NoPodsWanted:
		why = workload + " stops before the pods that take its place are ready"
		cure = "Keep its name, or keep it beside the new workload in this deploy and remove it in the next."
	default:
		if why, cure = gapOf(outage.Gap, outage.Workload); outage.Gap != serving.Deleted && outage.Gap != serving.OtherNodes {
			finding.Severity = plan.Note
		}
	}
	finding.Message, finding.Fix = portsOf(outage)+" will have no pod until a new one is ready: "+why+".", advice(cure)
	return finding
}

func gapOf(gap serving.Gap, workload *manifest.Object) (why, cure string) {
	const ifItCan = "If two of its pods can run at once, "
	switch name := shortName(workload); {
	case gap == serving.Recreates:
		return name + " has the strategy Recreate", ifItCan + "set its strategy's type to RollingUpdate."
	case gap == serving.OtherNodes:
		return name + " leaves all the nodes that it is on", "Let it run on the old and the new nodes in this deploy, and only on the new ones in the next."
	case gap == serving.OnlyPod && workload.Kind == "DaemonSet":
		return name + " stops its only pod first", ifItCan + "set its rollingUpdate to maxSurge: 1 and maxUnavailable: 0."
	case gap == serving.OnlyPod:
		return name + " stops the only pod behind it first", "Deploy when a pause does least harm. If its program can have replicas, run two behind the Service."
	case gap == serving.AllUnavailable && workload.Kind == "Deployment":
		return "the maxUnavailable of " + name + " lets all its pods stop at once", ifItCan + "set its rollingUpdate to maxSurge: 1 and maxUnavailable: 0."
	case gap == serving.AllUnavailable:
		return "the maxUnavailable of " + name + " lets all its pods stop at once", "Set its maxUnavailable to 1."
	}
	return "the pods of " + shortName(workload) + " are all deleted at once", "Deploy when a pause does least harm, or undo what has them deleted."
}
