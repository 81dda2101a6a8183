package simulate

import (
	"cmp"
	"context"

	core "k8s.io/api/core/v1"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

func claimKind() kind { return kind{name: "PersistentVolumeClaim"} }

// ClaimCannotGrow is the Cause for a claim whose StorageClass does not allow that.
type ClaimCannotGrow struct{}

// claimSize finds a size that the namespace does not allow, or a growth that the claim's class does not.
type claimSize struct{}

func (claimSize) judge(ctx context.Context, v view, t turn) []Fact {
	if !t.unanswered || keyOf(t.Desired).kind != claimKind() || !t.effect.changes() {
		return nil
	}
	before, after := fieldsOf(t.effect.before), t.effect.after.Fields()
	ranges, _ := limitRangesIn(ctx, v, t.Desired.Namespace)
	if why := ranges.RefuseClaim(after); why != "" {
		return failing(refused(Invalid{Problems: []string{why}}))
	}
	if before == nil || !admission.Grows(before, after) {
		return nil
	}
	switch class, answer := v.get(ctx, classOf(before)); {
	case answer == denied:
		return []Fact{Gap{Kind: StorageClassUnreadable}}
	case class == nil && answer != answered, allowsGrowth(class):
		return nil
	}
	return failing(refused(ClaimCannotGrow{}))
}

func (claimSize) lifts(_ context.Context, v view, t turn, refusal *merge.Refusal) *lift {
	if refusal.Ground != merge.CannotGrow {
		return nil
	}
	if class := v.last(classOf(fieldsOf(t.effect.before))); class.leavesObject() && allowsGrowth(class.after.Fields()) {
		return v.liftedBy(class)
	}
	return nil
}

func classOf(claim map[string]any) key {
	name := cmp.Or(merge.Annotation(claim, core.BetaStorageClassAnnotation), fieldpath.Get[string](claim, "spec", "storageClassName"))
	return key{kind: kind{"storage.k8s.io", "StorageClass"}, name: name}
}

func allowsGrowth(class map[string]any) bool {
	return fieldpath.Get[bool](class, "allowVolumeExpansion")
}
