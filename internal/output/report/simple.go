package report

import (
	"bytes"
	"fmt"

	"github.com/helm-diff2/helm-diff2/plan"
)

func writeSimple(out *bytes.Buffer, p plan.Plan, options Options) error {
	counts := map[string]int{}
	for _, release := range p.Releases {
		options.heading(out, release)
		for _, e := range listed(release, options) {
			out.WriteString(options.paint(e.style().color, oneLine(e.key)+" "+e.style().planned) + "\n")
			counts[e.style().changeType]++
		}
	}
	fmt.Fprintf(out, "Plan: %d to add, %d to change, %d to destroy, %d to change ownership.\n",
		counts["ADD"], counts["MODIFY"], counts["REMOVE"], counts["OWNERSHIP"])
	return nil
}
