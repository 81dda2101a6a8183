package check

import (
	"cmp"
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/plan"
)

func releaseTooLarge(in *Input) []plan.Finding {
	record, tooLarge := deploy.Find[deploy.RecordTooLarge](in.Notes)
	if !tooLarge {
		return nil
	}
	return []plan.Finding{{
		Code: plan.ReleaseTooLarge, Severity: plan.Blocker,
		Message: fmt.Sprintf("The release record would be %d bytes, and one of the cluster's %s holds %d.", store.Limit+record.BytesOverLimit, cmp.Or(in.Records, "secrets"), store.Limit),
		Fix:     advice("Helm stores every file of the chart. List those that no template reads in .helmignore, or split the chart."),
	}}
}
