package report

import (
	"bytes"
	"slices"

	"github.com/helm-diff2/helm-diff2/plan"
)

func writePlan(out *bytes.Buffer, p plan.Plan, options Options) error {
	p.Releases = slices.Clone(p.Releases)
	for i := range p.Releases {
		changes := slices.Clone(p.Releases[i].Changes)
		for j := range changes {
			if change := &changes[j]; slices.Contains(options.Suppress, change.Kind) {
				change.Before, change.After, change.BeforeText, change.AfterText, change.Suppressed = nil, nil, "", "", true
			}
		}
		p.Releases[i].Changes = changes
	}
	return p.Write(out)
}
