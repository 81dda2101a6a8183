package cmd

import (
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/output/report"
	"github.com/helm-diff2/helm-diff2/internal/review/gate"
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

// forRelease returns the output as a release's flags make it, and the rules that it has for itself.
func (o *output) forRelease(flags *planFlags, given *pflag.FlagSet) (*output, ownRules, error) {
	r, its := &flags.report, *o
	suppression, err := r.suppression()
	if err != nil {
		return nil, ownRules{}, err
	}
	if given.Changed("expect") {
		return nil, ownRules{}, errors.New("--expect holds for a whole batch; give it to batch, or set HELM_DIFF_EXPECT")
	}
	own := ownRules{maskSecrets: r.maskSecrets}
	if given.Changed("suppress") || given.Changed("suppress-secrets") {
		own.suppression.Suppress = suppression.Suppress
	}
	if given.Changed("suppress-output-line-regex") {
		own.suppression.SuppressLines = suppression.SuppressLines
	}
	if given.Changed("fail-on") {
		own.saved.FailOn, own.saved.FailOnAlso = r.gate.failOn.Rules(o.failOn)
	}
	if given.Changed("allow") || given.Changed("allow-file") {
		if own.allowed, err = r.gate.allowed(); err != nil {
			return nil, ownRules{}, err
		}
	}
	if given.Changed("context") {
		own.saved.Context = &r.options.Context
	}
	own.saved.DetailedExitCode = given.Changed("detailed-exitcode") && r.detailedExitCode
	own.saved.ExpandEmbedded = given.Changed("expand-embedded") && r.options.ExpandEmbedded
	for _, name := range []string{"output", "output-file", "max-size", "marker", "comment"} {
		if given.Changed(name) {
			fmt.Fprintf(o.app.stderr, "Note: a batch makes one report, so --%s of the release %s does not count; give it to batch.\n", name, report.Printable(given.Name()))
		}
	}
	its.failOn, its.options.Suppress = r.gate.failOn, suppression.Suppress
	its.ownFields = own.maskSecrets || own.saved.ExpandEmbedded || len(own.suppression.SuppressLines) > 0
	return &its, own, nil
}
