package review

import (
	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/simulate/serving"
	"github.com/helm-diff2/helm-diff2/plan"
)

// rollouts gives each the gravest course that it takes.
func rollouts(all []serving.Rollout) (planned []plan.Rollout) {
	for _, rollout := range all {
		course := plan.NoGap
		switch {
		case rollout.Stuck:
			course = plan.Stuck
		case rollout.Gap != serving.NoGap:
			course = plan.Gap
		case rollout.Held:
			course = plan.Held
		}
		planned = append(planned, plan.Rollout{Object: diff.Name(rollout.Workload), Pods: course})
	}
	return planned
}
