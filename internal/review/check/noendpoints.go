package check

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/simulate/serving"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func noEndpoints(in *Input, _ *manifest.Object, outage serving.Outage) *plan.Finding {
	if !outage.Lasts {
		return nil
	}
	workload := shortName(outage.Workload)
	var why, cure string
	switch outage.Cause {
	case serving.NewPodsLackLabel:
		why, cure = "it selects "+in.label(outage.Name)+", which the pods of "+workload+" will not have", "Make its selector and the labels of the pods agree."
	case serving.NewPodsLackPort:
		why = "it sends to a port named " + outage.Name + ", which the pods of " + workload + " will not have"
		cure = "Make its targetPort and the name of the container's port agree, or give the targetPort as a number."
	case serving.OldPodsLackLabel, serving.OldPodsLackPort:
		why = in.lackOfOldPods(outage) + ", and its strategy leaves them running"
		cure = "Keep its selector and targetPort until the pods are replaced, or delete the old pods right after the deploy."
	case serving.WorkloadLeaves:
		why, cure = workload+" is deleted, and no other pods fit its selector and targetPort", "Keep the workload, have the Service select the pods that take its place, or remove the Service too."
	case serving.NoPodsWanted:
		why, cure = workload+" will have no pods", "If that is not meant, keep its replicas, or for a DaemonSet the nodes that it selects."
	default:
		why, cure = "the new pods of "+workload+" cannot start, and no old one stays behind it", "Mend what the finding on that workload names."
	}
	return &plan.Finding{
		Code: plan.NoEndpoints, Severity: plan.Warning, Fix: advice(cure),
		Message: portsOf(outage) + " will have no pod, so connections fail: " + why + unlessOperated(outage.Operated, "pods for it") + ".",
	}
}

// shortName is for an object in the namespace of the one that a finding is about.
func shortName(object *manifest.Object) string {
	return object.Kind + " " + cmp.Or(object.Name, "without a name")
}

func portsOf(outage serving.Outage) string {
	var ports []string
	for _, port := range outage.Ports {
		ports = append(ports, strconv.Itoa(int(port)))
	}
	switch len(ports) {
	case 0:
		return "It"
	case 1:
		return "Its port " + ports[0]
	}
	return "Its ports " + some(ports)
}

// label takes KEY=VALUE, and leaves the value out where any field may be masked.
func (in *Input) label(pair string) string {
	if key, _, _ := strings.Cut(pair, "="); in.HideValues {
		return "a value of " + key
	}
	return pair
}

func (in *Input) lackOfOldPods(outage serving.Outage) string {
	what := "selects " + in.label(outage.Name)
	if outage.Cause == serving.OldPodsLackPort {
		what = "sends to a port named " + outage.Name
	}
	return "it now " + what + ", which the running pods of " + shortName(outage.Workload) + " do not have"
}

func unlessOperated(custom *manifest.Object, what string) string {
	if custom == nil {
		return ""
	}
	return ", unless the operator of " + shortName(custom) + " makes " + what
}
