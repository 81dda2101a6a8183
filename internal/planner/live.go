package planner

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helm-diff2/helm-diff2/internal/check"
	"github.com/helm-diff2/helm-diff2/internal/cluster"
	"github.com/helm-diff2/helm-diff2/internal/crd"
	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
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
	var differs memo[bool]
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
	return j.metadata.get(at, func() (map[string]any, error) { return j.client.GetMetadata(ctx, at) })
}

func (j *job) mergeStep(ctx context.Context, step *check.Step) (err error) {
	merger := merge.Merger{Client: j.client, Method: j.facts.Method}
	switch {
	case j.DryRun == DryRunNone || step.Serving != check.Served || step.Vacated:
		merger.Where = merge.Local
	case j.DryRun == DryRunServer:
		merger.Where = merge.Server
	}
	in := merge.Input{At: step.At, Stored: merge.Placed(step.Stored), Desired: j.facts.Release.Marked(step.Desired), Live: step.Live}
	if step.Serving != check.Served && in.Live != nil {
		// The object is there in another version, and the server has no schema for this one yet.
		in.Live = maps.Clone(in.Live)
		in.Live["apiVersion"], merger.Method = step.Desired.APIVersion, merge.Method{ThreeWayJSON: merger.Method.ServerSide}
	}
	var outcome merge.Outcome
	switch refusal := j.refusedByHelm(step); {
	case refusal != "":
		outcome = merge.Outcome{Live: step.Live, After: in.Desired, Refusal: &merge.Refusal{Message: refusal}}
	case step.InCRDs:
		in.Desired, merger.Method.Migrate, merger.Method.Replace = merge.Placed(step.Desired), false, false
		outcome, err = merger.Apply(ctx, in)
	case step.Desired.Hook != nil:
		outcome, err = merger.Recreate(ctx, in, deletesHook(step.Desired, "before-hook-creation") || j.vacatedFor(step))
	default:
		outcome, err = merger.Apply(ctx, in)
	}
	if err == nil && step.Definition != nil && outcome.Refusal == nil && len(outcome.Warnings) > 0 {
		// The server pruned by a schema that is about to change.
		outcome.Refusal = &merge.Refusal{}
		outcome.After, err = merger.Locally(ctx, in)
	}
	if step.Serving != check.Served {
		outcome.Live = step.Live
	}
	step.Outcome = &outcome
	return err
}

// vacatedFor reports whether an object of the manifest has become this hook, and is deleted before it runs.
func (j *job) vacatedFor(hook *check.Step) bool {
	id := hook.Desired.ID()
	id.Hook = false
	return phase(hook) == phaseAfter && merge.Annotation(hook.Live, merge.PolicyAnnotation) != "keep" &&
		slices.ContainsFunc(j.facts.Steps, func(step *check.Step) bool { return step.Desired == nil && step.Stored.ID() == id })
}

// refusedByHelm says what stops Helm before it sends the object.
func (j *job) refusedByHelm(step *check.Step) string {
	method, object := j.facts.Method, step.Desired
	generated := fieldpath.Get[string](object.Metadata(), "generateName") != ""
	invalid := validMetadata(object)
	switch {
	case invalid != nil:
		return invalid.Error()
	case step.New() && generated && object.Name != "" && j.facts.Helm.AllowsGenerateName():
		return "metadata.name and metadata.generateName cannot both be set"
	case object.Name == "" && (!generated || method.ServerSide || deletesHook(object, "before-hook-creation") ||
		step.Managed() && (j.facts.Operation != plan.Install || !j.facts.Helm.AllowsGenerateName())):
		return "resource name may not be empty"
	case j.facts.Operation == plan.Install && method.ServerSide && method.Replace && j.facts.Adopts(step):
		return "an install that adopts objects cannot use server-side apply and --force-replace together"
	}
	return ""
}

// deletesHook reports whether a hook has the delete policy. Helm never deletes a CRD that is a hook.
func deletesHook(object *manifest.Object, policy string) bool {
	return object.Hook != nil && !crd.Is(object) && slices.Contains(object.Hook.DeletePolicies, policy)
}

// chainRepeats patches each further copy of an object onto what the copy before it left.
func (j *job) chainRepeats() {
	if j.facts.Method.ServerSide || j.facts.Method.Replace {
		return
	}
	first, previous := map[manifest.ID]*check.Step{}, map[manifest.ID]*check.Step{}
	for _, step := range j.facts.Steps {
		if step.Outcome == nil || !step.Managed() {
			continue
		}
		id := step.Desired.ID()
		if first[id] = cmp.Or(first[id], step); step.Repeat && previous[id] != nil {
			in := merge.Input{Stored: merge.Placed(first[id].Stored), Desired: j.facts.Release.Marked(step.Desired), Live: previous[id].Outcome.After}
			if in.Stored == nil && step.Live == nil {
				// Helm takes the object that it has just created for the original.
				in.Stored = merge.Placed(previous[id].Desired)
			}
			if reflect.DeepEqual(previous[id].Desired.Fields(), step.Desired.Fields()) {
				// The server has already said what this patch leaves, defaults and all.
				step.Outcome.After = in.Live
			} else if after, err := j.facts.Method.Patched(in); err == nil {
				step.Outcome.After = after
			}
		}
		previous[id] = step
	}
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
