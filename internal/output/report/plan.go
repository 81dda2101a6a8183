package report

import (
	"bytes"

	"github.com/helm-diff2/helm-diff2/plan"
)

func writePlan(out *bytes.Buffer, p plan.Plan, _ Options) error { return p.Write(out) }
