package check

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

func ownedElsewhere(in *Input, o *simulate.Outcome) *plan.Finding {
	owner := merge.ReleaseOf(o.Live.Object)
	if !o.Deleted() || o.Owner.Name == "" || owner.Name == "" || owner == o.Owner {
		return nil
	}
	return &plan.Finding{
		Code: plan.OwnedElsewhere, Severity: plan.Warning, Fix: in.keep(o),
		Message: fmt.Sprintf("It now belongs to the release %s, and Helm deletes it all the same.", owner),
	}
}
