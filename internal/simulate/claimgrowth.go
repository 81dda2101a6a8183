package simulate

import (
	"cmp"
	"context"

	core "k8s.io/api/core/v1"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// claimRefused finds a size that the namespace does not allow, or a growth that the claim's class does not.
func (w *walk) claimRefused(ctx context.Context, step *Step, write *effect) *Failure {
	if keyOf(step.Desired).kind != (kind{name: "PersistentVolumeClaim"}) || !write.changes() {
		return nil
	}
	if why := w.limitRanges(ctx, step.Desired.Namespace).RefuseClaim(write.after.Fields()); why != "" {
		return refused(why)
	}
	before := fieldsOf(write.before)
	if before == nil || !admission.Grows(before, write.after.Fields()) {
		return nil
	}
	name := cmp.Or(merge.Annotation(before, core.BetaStorageClassAnnotation), fieldpath.Get[string](before, "spec", "storageClassName"))
	k := key{kind: kind{"storage.k8s.io", "StorageClass"}, name: name}
	class, known := w.picture.get(ctx, k)
	if !known && w.picture.reader != nil {
		w.gap(step, "These credentials may not read StorageClasses, so it is not known whether one allows the growth of")
	}
	if !known || fieldpath.Get[bool](class, "allowVolumeExpansion") {
		return nil
	}
	return refused("it grows, and only a claim whose StorageClass has allowVolumeExpansion can")
}
