package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/output/report"
	"github.com/helm-diff2/helm-diff2/internal/review/impact"
	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/plan"
)

// judged returns the results with their rules, with the findings marked that those accept, and with their impact.
func (o *output) judged(results []run.Result) []run.Result {
	results = slices.Clone(results)
	// helm-diff's formats have no place for the impact, and are spared the decoding that it takes.
	needsImpact := o.needsFields()
	for i, result := range results {
		own := result.Target.Rules
		results[i].Release = slices.Concat(o.allowed, own.Allowed).Accept(result.Release)
		results[i].Release.Rules = own.Saved
		needsImpact = needsImpact || own.Saved.MaxImpact != ""
	}
	if needsImpact {
		return run.WithImpact(results)
	}
	return results
}

// judgedAgain is judged for a release of a saved plan. One that was saved without an impact gets one only if that is asked for.
func (o *output) judgedAgain(release plan.Release) plan.Release {
	if release.Impact != "" || o.maxImpact != "" {
		// This comes first, as the rules of a later command are not those of the base.
		verdict := impact.OfSaved(release)
		release.Impact, release.ImpactReason = verdict.Impact, verdict.Reason
	}
	return o.allowed.Accept(release)
}

// aboveMaxImpact returns a line for each of the first releases whose impact is too high, or nothing.
func (o *output) aboveMaxImpact(p plan.Plan) string {
	const most = 5
	var lines []string
	for _, release := range p.Releases {
		limit := release.Rules.MaxImpact
		if limit.Above(o.maxImpact) {
			limit = o.maxImpact
		}
		if !release.Impact.Above(limit) {
			continue
		}
		name := strings.TrimPrefix(release.Namespace+"/"+release.Name, "/")
		if place := strings.TrimSpace(release.Target + " " + release.Environment); place != "" {
			name += " (" + place + ")"
		}
		reason := cmp.Or(release.ImpactReason, "see its findings")
		lines = append(lines, report.Printable(fmt.Sprintf("The impact of %s is %s, above --max-impact %s: %s.", name, release.Impact, limit, reason))+"\n")
	}
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("%d more releases are above it.\n", len(lines)-most))
	}
	return strings.Join(lines, "")
}

// writeStepOutputs adds the verdict to the file that HELM_DIFF_STEP_OUTPUTS names, as GitHub reads the outputs of a step.
func writeStepOutputs(p plan.Plan) error {
	path := os.Getenv("HELM_DIFF_STEP_OUTPUTS")
	if path == "" {
		return nil
	}
	var releases, changes, blockers, warnings int
	for _, release := range p.Releases {
		if changes += len(release.Changes); release.Status != plan.Unchanged {
			releases++
		}
		for _, finding := range release.Findings {
			switch {
			case !finding.Counts():
			case finding.Severity == plan.Blocker:
				blockers++
			case finding.Severity == plan.Warning:
				warnings++
			}
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		_, err = fmt.Fprintf(file, "impact=%s\nstatus=%s\nreleases=%d\nchanges=%d\nblockers=%d\nwarnings=%d\n",
			cmp.Or(p.Impact(), plan.ImpactReview), p.Status(), releases, changes, blockers, warnings)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot write to HELM_DIFF_STEP_OUTPUTS: %w", err)
	}
	return nil
}
