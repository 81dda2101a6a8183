package simulate

import (
	"context"
	"maps"

	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// merge works out the step's write alone. nameLeaves says that an object of this name leaves the manifest.
func (p predictor) merge(ctx context.Context, step Step, nameLeaves bool) (*merge.Outcome, error) {
	merger := merge.Merger{Client: p.cluster, Method: p.Method, Where: p.where(step)}
	in := merge.Input{At: step.At, Stored: step.Stored, Desired: p.sent(step), Live: step.Live.Object}
	if p.Deployer != nil {
		in.Manager = p.Deployer.FieldManager
	}
	if p.sync() != nil {
		in.Stored = nil
		if fields := lastApplied(in.Live); fields != nil {
			in.Stored = step.Desired.With(fields, "")
		}
	}
	in.LiveIsOriginal = p.surprises(step) && p.Helm.PatchesUnowned()
	if step.Serving != Served && step.Live.Exists() {
		// The object is there in another version, and the server has no schema for this one yet.
		in.Live = maps.Clone(in.Live)
		in.Live["apiVersion"] = step.Desired.APIVersion
		merger.Method = merge.Method{ThreeWayJSON: p.Method.ServerSide}
	}
	if refusal := p.refusedByHelm(step); refusal != "" {
		return &merge.Outcome{Live: step.Live.Object, After: in.Desired, Refusal: &merge.Refusal{Message: refusal}}, nil
	}
	var outcome merge.Outcome
	var err error
	switch step.Part {
	case InHooks:
		// An object of the manifest that has become this hook is deleted before it runs.
		kept := merge.Annotation(in.Live, merge.PolicyAnnotation) == "keep"
		deletedWithManifest := nameLeaves && !kept && step.phase() == afterManifest
		outcome, err = merger.Recreate(ctx, in, deletesHook(step.Desired, beforeCreation) || deletedWithManifest)
	case InCRDs:
		merger.Method.Migrate, merger.Method.Replace = false, false
		outcome, err = merger.Apply(ctx, in)
	default:
		outcome, err = merger.Apply(ctx, in)
	}
	prunedByOldSchema := step.Definition != nil && outcome.Refusal == nil && len(outcome.UnknownFields()) > 0
	if err == nil && prunedByOldSchema {
		outcome.Refusal = &merge.Refusal{Message: outcome.UnknownFields()[0]}
		outcome.After, err = merger.Locally(ctx, in)
	}
	if step.Serving != Served {
		outcome.Live = step.Live.Object
	}
	return &outcome, err
}

// sent returns the object as Helm sends it.
func (p predictor) sent(step Step) map[string]any { return p.marked(step.Desired, step.Part) }

func (o Operation) marked(object *manifest.Object, part Part) map[string]any {
	switch {
	case o.sync() != nil:
		labels, annotations := o.sync().Marked(object)
		return o.normalized(object, merge.Marked(object, labels, annotations))
	case part == InManifest:
		return o.Release.Marked(object)
	case part == InCRDs && o.fluxRelease() != nil:
		return merge.Marked(object, o.fluxRelease().CRDLabels, nil)
	}
	return merge.Placed(object)
}

func (p predictor) where(step Step) merge.Where {
	serverCannotTell := step.Serving != Served || step.Live.State == DeletedEarlier
	switch {
	case serverCannotTell || !p.Flags.DryRun.allowsDryRunWrites():
		return merge.Local
	case p.Flags.DryRun == DryRunServer && !p.Flags.CheckPermissions:
		return merge.Server
	}
	return merge.ServerIfAllowed
}

// refusedByHelm says what stops Helm before it sends the object.
func (p predictor) refusedByHelm(step Step) string {
	object := step.Desired
	if err := validMetadata(object); err != nil {
		return err.Error()
	}
	generated := fieldpath.Get[string](object.Metadata(), "generateName") != ""
	mayBeNameless := generated && !p.needsName(step)
	checked := step.New() && p.ChecksOwnership
	switch {
	case checked && generated && object.Name != "" && p.Helm.AllowsGenerateName():
		return "metadata.name and metadata.generateName cannot both be set"
	case object.Name == "" && !mayBeNameless:
		return "resource name may not be empty"
	case p.CreatesOutright && step.Adopted && methodObstacle(p.Method) == ReplaceServerSide:
		return "an install that adopts objects cannot use server-side apply and --force-replace together"
	}
	return ""
}

// needsName reports whether Helm asks for the object by its name, and does not just create it.
func (p predictor) needsName(step Step) bool {
	if p.sync() != nil {
		// Argo CD makes up a hook's name itself.
		return step.Managed()
	}
	if p.Method.ServerSide || deletesHook(step.Desired, beforeCreation) {
		return true
	}
	onlyCreates := p.CreatesOutright && p.Helm.AllowsGenerateName()
	return step.Managed() && !onlyCreates
}
