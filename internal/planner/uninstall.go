package planner

import (
	"context"
	"errors"

	"github.com/helm-diff2/helm-diff2/internal/check"
	"github.com/helm-diff2/helm-diff2/internal/helm"
	"github.com/helm-diff2/helm-diff2/internal/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Uninstall plans one `helm uninstall`. With ignoreNotFound, a release that has no record is unchanged.
func (p *Planner) Uninstall(ctx context.Context, target Target, ignoreNotFound bool) Result {
	// Hooks stay in the cluster whether or not the user asks to see or to run them.
	noHooks := target.NoHooks
	target.NoHooks, target.IncludeTests = false, true
	j := p.newJob(Upgrade{Target: target}, plan.Uninstall)
	return j.run(ctx, func(ctx context.Context) (Result, error) {
		last, err := j.openInstalled(ctx)
		if _, absent := errors.AsType[*store.NotFoundError](err); absent && ignoreNotFound {
			return j.result(nil, nil, sides{}), nil
		}
		if err == nil {
			err = j.uninstallSteps(ctx, last, noHooks)
		}
		if err != nil {
			return Result{}, err
		}
		compared := newSides(false)
		j.markActions(&compared)
		for _, step := range j.facts.Steps {
			if step.Leaves() {
				compared.add(step.Stored, nil)
			}
		}
		return j.checked(&last.Chart, nil, compared), nil
	})
}

func (j *job) uninstallSteps(ctx context.Context, last *helm.Release, noHooks bool) (err error) {
	if j.stored, err = j.parseStored(last); err != nil {
		return err
	}
	j.facts.Steps = pairSteps(j.stored, nil, plan.Uninstall)
	if err = j.readCRDsFolder(last.CRDs); err != nil {
		return err
	}
	for _, object := range j.crds {
		j.facts.Steps = append(j.facts.Steps, &check.Step{Stored: object, InCRDs: true})
	}
	err = eachStep(ctx, j.facts.Steps, func(ctx context.Context, step *check.Step) error {
		if noHooks {
			step.Events = nil
		}
		if err := j.locate(step, nil); err != nil {
			return err
		}
		err := j.readLive(ctx, step, false)
		step.Stays = j.staysAfterUninstall(step)
		// Helm does not read what it keeps.
		step.StoredUnserved = step.StoredUnserved && step.Stays == ""
		return err
	})
	if err != nil {
		return err
	}
	return j.findUse(ctx)
}

// staysAfterUninstall reads the policy from the stored manifest, where any value of it spares the object.
func (j *job) staysAfterUninstall(step *check.Step) string {
	policy, hasPolicy := step.Stored.Annotation(merge.PolicyAnnotation)
	switch {
	case step.InCRDs:
		return "Helm never deletes what came from crds/"
	case len(step.Events) > 0 && deletesHook(step.Stored, "hook-succeeded"):
		return ""
	case step.Stored.Hook != nil:
		return "Helm does not delete hooks"
	case hasPolicy:
		return "it has " + merge.PolicyAnnotation + ": " + policy
	case step.Live != nil && !j.facts.Release.Owns(step.Live) && j.facts.Helm.UninstallSparesStrangers():
		return "it no longer has this release's ownership metadata"
	}
	return ""
}
