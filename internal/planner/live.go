package planner

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helm-diff2/helm-diff2/internal/check"
	"github.com/helm-diff2/helm-diff2/internal/cluster"
	"github.com/helm-diff2/helm-diff2/internal/crd"
	"github.com/helm-diff2/helm-diff2/internal/memo"
	"github.com/helm-diff2/helm-diff2/internal/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// tryOnCluster reads the live objects that matter, and merges where the plan asks for it.
func (j *job) tryOnCluster(ctx context.Context) error {
	if j.client == nil {
		markKept(j.facts.Steps)
		return nil
	}
	coming := slices.Clone(j.pending)
	for _, step := range j.facts.Steps {
		if step.Desired != nil && step.Managed() && (step.Stored == nil || step.Stored.Text != step.Desired.Text) {
			coming = append(coming, crd.Among([]*manifest.Object{step.Desired}, crd.Templates, "this release")...)
		}
	}
	var differs memo.Map[*manifest.Object, bool]
	err := eachStep(ctx, j.facts.Steps, func(ctx context.Context, step *check.Step) (err error) {
		if step.Desired != nil && step.Serving == check.Served && phase(step) != phaseNever {
			if step.Definition, err = j.changesFirst(ctx, coming, step, &differs); err != nil {
				return err
			}
		}
		return j.tryStep(ctx, step)
	})
	if err != nil {
		return err
	}
	markKept(j.facts.Steps)
	j.chainRepeats()
	return together(func() error { return j.findUse(ctx) }, func() error { return j.readQuotas(ctx) })
}

func (j *job) tryStep(ctx context.Context, step *check.Step) error {
	applied := step.Desired != nil && phase(step) != phaseNever || step.InCRDs && j.facts.Operation == plan.Install && !j.SkipCRDs
	merged := applied && (j.ThreeWay || j.Foretell)
	leaves := step.Desired == nil && step.Managed()
	if !merged && !leaves && !step.New() && !step.InCRDs {
		return nil
	}
	// A three-way comparison shows the live object, so it cannot do without.
	shown := j.ThreeWay && (merged || leaves)
	if err := j.readLive(ctx, step, merged || shown); err != nil {
		return err
	}
	if step.Forbidden != nil && shown {
		return step.Forbidden
	}
	if step.InCRDs && (!applied || step.Live != nil && !j.facts.Method.ServerSide) {
		if j.SkipCRDs && step.Live == nil {
			return nil
		}
		return j.compareDefinition(ctx, step)
	}
	if !merged || !step.Read {
		return nil
	}
	return j.mergeStep(ctx, step)
}

// readLive reads the step's live object, or its metadata. Being forbidden to is noted in the step.
func (j *job) readLive(ctx context.Context, step *check.Step, whole bool) (err error) {
	if step.At.Resource.Resource != "" && step.At.Name != "" {
		get := j.liveMetadata
		if whole {
			get = j.client.Get
		}
		if step.Live, err = get(ctx, step.At); apierrors.IsForbidden(err) {
			step.Forbidden = err
			return nil
		}
	}
	step.Read = err == nil
	if deleter, found := j.facts.Earlier.Deletes[step.Object().ID()]; found && deleter.Owns(step.Live) && merge.Annotation(step.Live, merge.PolicyAnnotation) != "keep" {
		step.Live, step.Vacated = nil, true
	}
	if step.Live != nil && step.Live["kind"] == "Secret" {
		j.secrets.AddObject(step.Live)
	}
	return err
}

func (j *job) liveMetadata(ctx context.Context, at cluster.Address) (map[string]any, error) {
	return j.metadata.Get(at, func() (map[string]any, error) { return j.client.GetMetadata(ctx, at) })
}

// markKept notes which objects Helm leaves behind. It reads the policy from the live object, so an
// annotation that was added or removed by hand counts.
func markKept(steps []*check.Step) {
	for _, step := range steps {
		if step.Desired != nil || !step.Managed() {
			continue
		}
		policy, _ := step.Stored.Annotation(merge.PolicyAnnotation)
		if step.Read {
			policy = merge.Annotation(step.Live, merge.PolicyAnnotation)
		}
		if policy == "keep" {
			step.Stays = "it has " + merge.PolicyAnnotation + ": keep"
		}
	}
}
