package check

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

func ownedElsewhere(f *Facts, step *Step) *plan.Finding {
	owner := merge.ReleaseOf(step.Live)
	if !step.Deleted() || owner.Name == "" || owner == f.Release {
		return nil
	}
	return &plan.Finding{
		Code: plan.OwnedElsewhere, Severity: plan.Warning, Fix: f.keep(step),
		Message: fmt.Sprintf("It now belongs to the release %s, and Helm deletes it all the same.", owner),
	}
}
