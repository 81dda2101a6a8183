package cmdline

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/review/gate"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/plan"
)

// ruleFlags are those flags of a report that a release of a batch can have for itself.
type ruleFlags struct {
	failOn                  gate.FailOn
	maxImpact               plan.Impact
	allow                   Allow
	suppress, suppressLines []string
	context                 int

	suppressSecrets, maskSecrets, expandEmbedded, detailedExitCode bool
}

// register gives them no help, as that is the command's.
func (r *ruleFlags) register(f *pflag.FlagSet) {
	RegisterFailOn(f, &r.failOn)
	RegisterMaxImpact(f, &r.maxImpact)
	r.allow.Register(f)
	f.IntVarP(&r.context, "context", "C", -1, "")
	f.StringArrayVar(&r.suppress, "suppress", nil, "")
	f.BoolVarP(&r.suppressSecrets, "suppress-secrets", "q", false, "")
	f.StringArrayVar(&r.suppressLines, "suppress-output-line-regex", nil, "")
	f.BoolVar(&r.maskSecrets, "mask-secrets", true, "")
	f.BoolVar(&r.expandEmbedded, "expand-embedded", false, "")
	f.BoolVar(&r.detailedExitCode, "detailed-exitcode", false, "")
	f.String("expect", "", "")
}

func (r *ruleFlags) suppressed() []string {
	if r.suppressSecrets {
		return append(slices.Clip(r.suppress), "Secret")
	}
	return r.suppress
}

// own returns the rules that the release has beside those of the batch. given has its own flags as changed.
func (r *ruleFlags) own(given *pflag.FlagSet, batch Output) (own source.Rules, err error) {
	if given.Changed("expect") {
		return own, errors.New("--expect holds for a whole batch; give it to batch, or set HELM_DIFF_EXPECT")
	}
	if given.Changed("suppress") || given.Changed("suppress-secrets") {
		own.Suppress = r.suppressed()
	}
	if given.Changed("suppress-output-line-regex") {
		if own.SuppressLines, err = LinePatterns(r.suppressLines); err != nil {
			return source.Rules{}, err
		}
	}
	if given.Changed("fail-on") {
		own.Saved.FailOn, own.Saved.FailOnAlso = r.failOn.Rules(batch.FailOn)
	}
	if given.Changed("max-impact") {
		own.Saved.MaxImpact = r.maxImpact
	}
	if given.Changed("allow") || given.Changed("allow-file") {
		if own.Allowed, err = r.allow.Allowed(); err != nil {
			return source.Rules{}, err
		}
	}
	if given.Changed("context") {
		own.Saved.Context = &r.context
	}
	if given.Changed("mask-secrets") {
		own.MaskSecrets = &r.maskSecrets
	}
	own.Saved.DetailedExitCode = given.Changed("detailed-exitcode") && r.detailedExitCode
	own.Saved.ExpandEmbedded = given.Changed("expand-embedded") && r.expandEmbedded
	own.Unheeded = slices.DeleteFunc([]string{"output", "output-file", "diff-tool", "max-size", "marker", "comment"}, func(name string) bool { return !given.Changed(name) })
	return own, nil
}

// output returns that of the batch as these flags change it for one release.
func (r *ruleFlags) output(batch Output, own source.Rules) Output {
	rulesNeedFields := own.Saved.ExpandEmbedded || len(own.SuppressLines) > 0 || r.maxImpact != ""
	batch.NeedsFields = batch.NeedsFields || rulesNeedFields
	batch.FailOn, batch.MaxImpact, batch.Suppress = r.failOn, r.maxImpact, r.suppressed()
	return batch
}

// LinePatterns compiles the values of --suppress-output-line-regex.
func LinePatterns(texts []string) (patterns []*regexp.Regexp, _ error) {
	for _, text := range texts {
		pattern, err := regexp.Compile(text)
		if err != nil {
			return nil, fmt.Errorf("--suppress-output-line-regex: %w", err)
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}
