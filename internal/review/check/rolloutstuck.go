package check

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/simulate/serving"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func rolloutStuck(in *Input, workload *manifest.Object, stuck serving.Stuck) *plan.Finding {
	const unlessPoolGrows = ", unless a node that fits is added"
	var why, cure, stopFirst string
	if workload.Kind == "Deployment" {
		// With a pod in every place, there is none for a surge.
		stopFirst = ", and set its rollingUpdate to maxSurge: 0 and maxUnavailable: 1"
	}
	switch stuck.Obstacle {
	case serving.ClaimForOnePod:
		why, cure = "the claim "+stuck.Name+" is ReadWriteOncePod", "Run one replica, or give each pod a claim of its own."
	case serving.ClaimForOneNode:
		why, cure = "the claim "+stuck.Name+" is ReadWriteOnce", "Run one replica, or use a ReadWriteMany claim."
	case serving.HostPort:
		why, cure = "each needs the host port "+stuck.Name+" of a node", "Run no more replicas than there are nodes for them"+stopFirst+". Or drop the hostPort."
	case serving.AntiAffinity:
		why = "anti-affinity allows one pod for each " + stuck.Name
		cure = "Run no more replicas than there are places for them" + stopFirst + ". Or make the anti-affinity a preferred one."
	case serving.NoNodeMatches:
		why, cure = "no node has the labels that they ask for", "Correct their nodeSelector, node affinity or topology keys, or add such a node first."
	case serving.NodesTainted:
		why, cure = "each node that they may run on is cordoned, or has a taint that they do not tolerate", "Give them the toleration, or let them run on other nodes."
	case serving.NodesTooSmall:
		why, cure = "no node has room for the "+stuck.Name+" that they request", "Lower the request or the replicas, or add a larger node first."
	}
	if stuck.Rival != "" {
		why, cure = why+", and the pods of "+stuck.Rival+" are there first", "Remove that workload in the same deploy, or see that the two do not need the same."
	}
	finding := &plan.Finding{Code: plan.RolloutStuck, Severity: plan.Warning, Message: "Its new pods cannot start: " + why, Fix: advice(cure)}
	if stuck.Started > 0 {
		finding.Message = fmt.Sprintf("Only %d of its %d pods can start: %s", stuck.Started, stuck.Wanted, why)
	}
	if stuck.ByOldPods {
		finding.Message += ", and the old pods keep their place until a new one is ready"
		finding.Fix = in.oldPodsFirst(workload, stuck)
	}
	switch onItsNode := workload.Kind == "DaemonSet"; {
	case stuck.Obstacle == serving.ClaimForOneNode:
		finding.Message += ". The rollout never ends, unless all come to the node that has the volume."
	case stuck.Obstacle == serving.ClaimForOnePod || onItsNode:
		finding.Message += ". The rollout never ends."
	default:
		finding.Message += ". The rollout never ends" + unlessPoolGrows + "."
	}
	return finding
}

// oldPodsFirst is the fix where the old pods are in the way. A change of the strategy's type would be refused under server-side
// apply, for the rollingUpdate that the server has filled in.
func (in *Input) oldPodsFirst(workload *manifest.Object, stuck serving.Stuck) string {
	field, unavailable, written := "strategy", "1", "1"
	if workload.Kind == "DaemonSet" {
		field = "updateStrategy"
	}
	if isClaim := stuck.Obstacle == serving.ClaimForOnePod || stuck.Obstacle == serving.ClaimForOneNode; isClaim && stuck.Wanted > 1 {
		unavailable, written = "100%", `"100%"`
	}
	patch := `{"spec":{"` + field + `":{"rollingUpdate":{"maxSurge":0,"maxUnavailable":` + written + `}}}}`
	return fix(
		advice("Let an old pod stop first: set "+field+".rollingUpdate to maxSurge: 0 and maxUnavailable: "+unavailable+" in the chart or its values."),
		advice("Or run this, which also completes a rollout that is stuck:"),
		in.kubectl(workload.Namespace, "patch", kubectlName(workload), "-p", patch))
}
