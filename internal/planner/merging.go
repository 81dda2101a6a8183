package planner

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/check"
	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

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
