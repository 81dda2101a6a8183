package cmd

import (
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/output/report"
	"github.com/helm-diff2/helm-diff2/internal/review/gate"
	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/plan"
)

// ownRules say how one release of a batch is shown and judged, beside the flags of the batch.
type ownRules struct {
	// saved go into its plan. suppression is applied to that before any format sees it.
	saved       plan.Rules
	suppression report.Options
	maskSecrets bool
	allowed     gate.Allowed
}

// adopt gives the output the rules that each release of a batch has for itself, and returns the results numbered for them.
func (o *output) adopt(results []run.Result) []run.Result {
	results = slices.Clone(results)
	o.own = make([]ownRules, len(results))
	for i, result := range results {
		rules := result.Target.Rules
		results[i].Member, o.own[i] = i, ownRules{
			saved: rules.Saved, suppression: report.Options{Suppress: rules.Suppress, SuppressLines: rules.SuppressLines},
			maskSecrets: rules.MaskSecrets, allowed: rules.Allowed,
		}
		o.rules, o.debug = append(o.rules, rules.Hiding...), o.debug || rules.Debug
		for _, name := range rules.Unheeded {
			fmt.Fprintf(o.app.stderr, "Note: a batch makes one report, so --%s of the release %s does not count; give it to batch.\n", name, report.Printable(result.Target.Name))
		}
	}
	return results
}
