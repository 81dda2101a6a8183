package cmd

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/output/report"
	"github.com/helm-diff2/helm-diff2/internal/run"
)

// adopt gives the output the rules that the releases of a batch have for themselves.
func (o *output) adopt(results []run.Result) {
	for _, result := range results {
		rules := result.Target.Rules
		o.rules, o.debug = append(o.rules, rules.Hiding...), o.debug || rules.Debug
		for _, name := range rules.Unheeded {
			fmt.Fprintf(o.app.stderr, "Note: a batch makes one report, so --%s of the release %s does not count; give it to batch.\n", name, report.Printable(result.Target.Name))
		}
	}
}
