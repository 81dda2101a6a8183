package simulate

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// judgement is what the server's validation would say to one write, whatever else is in the cluster.
type judgement struct {
	// immutable counts only if the write still meets the object that it was held against.
	invalid, immutable []admission.Refusal
	unknownFields      []string
}

func (p predictor) kubernetesOf(to side.Side) admission.Version {
	text := to.KubeVersion
	if p.api != nil {
		text = p.api.Version.GitVersion
	}
	if version, err := admission.ParseVersion(text); err == nil {
		return version
	}
	return admission.Newest()
}

// accepted reports whether the server has said yes to the step's dry-run.
func (p predictor) accepted(step Step) bool {
	return step.Outcome != nil && step.Outcome.Refusal == nil && p.where(step) != merge.Local
}

// lacksRight reports whether the step's dry-run was forbidden to these credentials.
func (predictor) lacksRight(step Step) bool {
	return step.Outcome != nil && step.Outcome.Refusal != nil && step.Outcome.Refusal.Reason == merge.NotAllowed
}

// judgeAlone does in the server's place what needs no request. It decodes only what changes.
func (p predictor) judgeAlone(step Step) (j judgement) {
	asStored := step.Outcome == nil && step.sameText() && !p.StartsFromNothing
	if !p.Runs() || !p.writes(step) || p.accepted(step) || asStored {
		return j
	}
	if refusal := p.refusedByHelm(step); refusal != "" {
		return judgement{invalid: []admission.Refusal{{Message: refusal}}}
	}
	write := admission.Write{Kubernetes: p.kubernetes, Live: step.Outcome != nil}
	if step.OnlyMetadataChanges() && !p.StartsFromNothing {
		write.Before, write.After = headOf(step.Stored), headOf(step.Desired)
		if j.invalid = admission.InvalidMetadata(write); step.Desired.Kind != "PersistentVolumeClaim" {
			return j
		}
	}
	step = asFarAsJudged(step)
	write.Before, write.After = p.sidesOf(step)
	// The manifest of a revision that failed may never have been written.
	if write.Live && step.Stored != nil && p.History.Deployed != nil {
		write.Stored = step.Stored.Fields()
	}
	j = validated(write)
	if refused := len(j.invalid)+len(j.immutable) > 0; refused && !write.Live && write.Before != nil && step.Managed() {
		write.After = p.mergedOnto(step.Stored, write.After)
		j = validated(write)
		for i, refusal := range j.invalid {
			if p.Method.PatchesClientSide() && strings.Contains(refusal.Message, "Duplicate value") {
				j.invalid[i].Unless = "the patch joins the two items"
			}
		}
	}
	if write.Live && write.Before != nil && len(j.invalid) > 0 && len(admission.Invalid(admission.Write{Kubernetes: p.kubernetes, After: p.sent(step)})) == 0 {
		// Only what is live stands in its way.
		j.invalid, j.immutable = nil, append(j.immutable, j.invalid...)
	}
	j.unknownFields = p.newToServer(step, func(fields map[string]any) []string { return admission.UnknownFields(p.kubernetes, fields) })
	if p.Normalizes(step.Desired) {
		j.unknownFields = nil
	}
	if p.Method.ServerSide {
		for _, message := range slices.Concat(j.unknownFields, p.newToServer(step, admission.EqualKeys)) {
			j.invalid = append(j.invalid, admission.Refusal{Message: message + ", which server-side apply does not allow"})
		}
	}
	return j
}

// asFarAsJudged spares decoding what no rule looks into: a CRD's schemas, and all of a custom resource but its metadata.
func asFarAsJudged(step Step) Step {
	isCustom := cluster.GoType(schema.FromAPIVersionAndKind(step.Desired.APIVersion, step.Desired.Kind)) == nil
	if !isCustom || step.Outcome != nil {
		return step.Abridged()
	}
	if step.Desired = step.Desired.With(headOf(step.Desired), ""); step.Stored != nil {
		step.Stored = step.Stored.With(headOf(step.Stored), "")
	}
	return step
}

func validated(write admission.Write) judgement {
	return judgement{invalid: admission.Invalid(write), immutable: admission.Immutable(write)}
}

// mergedOnto returns what an update leaves of a manifest. That is seldom another object, so it is worked out only
// for one that would be refused.
func (p predictor) mergedOnto(stored *manifest.Object, desired map[string]any) map[string]any {
	if p.Method.PatchesClientSide() {
		// A patch joins the items of a list that have one key.
		if patched, err := p.Method.Patched(merge.Input{Stored: stored, Live: merge.Placed(stored), Desired: desired}); err == nil {
			return patched
		}
	}
	// An apply takes out a table that loses its last field.
	applied, _ := fieldpath.Rewrite(desired, merge.Placed(stored), func(_ fieldpath.Path, value, was any) (any, fieldpath.Edit) {
		if table, isTable := value.(map[string]any); p.Method.ServerSide && isTable && len(table) == 0 && !merge.Blank(was) {
			return nil, fieldpath.Delete
		}
		return nil, fieldpath.Descend
	})
	return applied
}

// sidesOf returns the object before and after its write, as far as that is known.
func (p predictor) sidesOf(step Step) (before, after map[string]any) {
	switch {
	case step.Outcome != nil:
		return step.Outcome.Live, step.Outcome.After
	case p.StartsFromNothing && !step.Live.Exists(), step.Live.Gone():
		return nil, p.sent(step)
	}
	return merge.Placed(step.Stored), p.sent(step)
}

// newToServer returns what is wrong with the manifest as Helm sends it. Unless Helm starts to apply on the server
// only now, that leaves out what the stored manifest has got away with.
func (p predictor) newToServer(step Step, find func(map[string]any) []string) []string {
	found := find(step.Desired.Fields())
	if len(found) == 0 || step.Stored == nil || p.Method.Migrate || p.StartsFromNothing {
		return found
	}
	accepted := find(step.Stored.Fields())
	return slices.DeleteFunc(found, func(message string) bool { return slices.Contains(accepted, message) })
}

func headOf(object *manifest.Object) map[string]any {
	return map[string]any{"apiVersion": object.APIVersion, "kind": object.Kind, "metadata": object.Metadata()}
}

// sameButForMetadata tells by the text alone, as a new version of a chart changes a label on every large object.
func sameButForMetadata(a, b *manifest.Object) bool {
	if a == nil || b == nil {
		return false
	}
	startA, endA := aroundMetadata(a.Text)
	startB, endB := aroundMetadata(b.Text)
	return startA != "" && startA == startB && endA == endB
}

// aroundMetadata returns the text before and after the block, or nothing if the rest may use an anchor in it.
func aroundMetadata(text string) (before, after string) {
	before, rest, found := strings.Cut(text, "\nmetadata:")
	end := 0
	for line := range strings.Lines(rest) {
		if end > 0 && !strings.ContainsAny(line[:1], " #\r\n") {
			break
		}
		end += len(line)
	}
	if !found || strings.Contains(rest[:end], "&") {
		return "", ""
	}
	return before, rest[end:]
}
