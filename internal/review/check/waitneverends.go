package check

import (
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/plan"
)

func waitNeverEnds(in *Input, o *simulate.Outcome) *plan.Finding {
	never, found := simulate.FactOf[simulate.NeverReady](o)
	if !found {
		return nil
	}
	why, unless, cure := unreadiness(never)
	if in.Entry == "HelmRelease" && never.Why == simulate.StatusUnreadable {
		cure = "Set spec.waitStrategy.name to legacy"
	}
	finding := &plan.Finding{Code: plan.WaitNeverEnds, Severity: plan.Blocker, Fix: advice(cure + ", or " + in.Verb + " without waiting.")}
	finding.Message = why + ". " + in.Writer + " waits for it, and times out"
	if in.Wait.RollsBack {
		finding.Message += ", which undoes the " + in.Command
	}
	if !never.Certain {
		finding.Severity = plan.Warning
		finding.Message += ", unless " + unless
	}
	finding.Message += "."
	return finding
}

func unreadiness(never simulate.NeverReady) (why, unless, cure string) {
	const bindsLate, bindAtOnce = "Its StorageClass binds it only when a pod mounts it, and ", "Give it a class whose volumeBindingMode is Immediate"
	switch never.Why {
	case simulate.ClaimNotMounted:
		return bindsLate + "no pod does before the wait is over", "the cluster has a pod or a volume for it that this plan cannot see", bindAtOnce + ", or mount it"
	case simulate.ClaimOfCronJob:
		return bindsLate + "only the CronJob " + never.Name + " does", "that runs in time", bindAtOnce
	case simulate.ClaimLacksClass:
		why = "Its StorageClass " + never.Name + " does not exist"
		if never.Name == "" {
			why = "It gets no StorageClass"
		}
		return why + ", and no volume is there for it", "a class or a volume comes in time", "Give it a class that exists"
	case simulate.JobSuspended:
		return "It is suspended, and so never starts", "", "Take spec.suspend out"
	case simulate.PodsCannotStart:
		return "Its new pods cannot start", "that is mended in time, or its strategy lets all of them be unavailable", "Mend what its other finding names"
	case simulate.RolloutStuck:
		return "Its rollout is stuck", "its new pods find a place in time", "Mend what rollout-stuck names"
	case simulate.NoLoadBalancer:
		return "It has no load balancer's address, and does not change", "it gets one in time", "See why the cluster gives it none"
	case simulate.StatusUnreadable:
		return "Its status cannot be read, as its observedGeneration is no number or its conditions have another form",
			"its controller writes another status in time", "Pass --wait=legacy"
	case simulate.NotReadyNow:
		return "Its status says that it is not ready, and its spec does not change", "it becomes ready in time", "See what its controller lacks"
	}
	return "", "", ""
}
