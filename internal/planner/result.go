package planner

import (
	"context"
	"slices"
	"strings"

	"github.com/sourcegraph/conc"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/check"
	"github.com/helm-diff2/helm-diff2/internal/deadline"
	"github.com/helm-diff2/helm-diff2/internal/secrets"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Result is the plan for one release.
type Result struct {
	// Release has the status Failed if there is no answer. Its messages are free of secrets.
	Release plan.Release
	// Secrets holds the secret values that were met on the way.
	Secrets *secrets.Set
	// UsedRules holds the ignore and mask rules that selected something.
	UsedRules map[string]bool
}

// run returns the work's plan, or the plan that says why there is none.
func (j *job) run(ctx context.Context, work func(context.Context) (Result, error)) Result {
	// Work that runs out of time goes on unwatched, so nothing that it writes may be read afterwards.
	failed := plan.Release{Name: j.Name, Namespace: j.Namespace, KubeContext: j.Cluster.Context, Operation: j.facts.Operation, Status: plan.Failed}
	result, err := deadline.Within(ctx, j.Timeout, work)
	if err != nil {
		failed.Error = shortened(j.secrets.Scrubber()(err.Error()))
		return Result{Release: failed, Secrets: j.secrets}
	}
	return result
}

// shortened keeps both ends of a message, as that of a template that includes itself has a thousand links.
func shortened(message string) string {
	const end = 2000
	if len(message) <= 2*end {
		return message
	}
	return strings.ToValidUTF8(message[:end]+" […] "+message[len(message)-end:], "")
}

// checked is result with the findings of all checks, which run meanwhile.
func (j *job) checked(from, to *plan.Chart, sides sides) Result {
	var findings []plan.Finding
	var checking conc.WaitGroup
	checking.Go(func() { findings = check.Run(&j.facts) })
	result := j.result(from, to, sides)
	checking.Wait()
	result.Release.Findings = findings
	if slices.ContainsFunc(findings, func(f plan.Finding) bool { return f.Severity == plan.Blocker }) {
		result.Release.Status = plan.Blocked
	}
	return result
}

// result compares the two sides: the end of the pipeline, for every command.
func (j *job) result(from, to *plan.Chart, sides sides) Result {
	options := j.Diff
	options.Actions, options.Normalize = sides.actions, options.Normalize && !sides.live
	if sides.live && !j.Diff.Normalize {
		sides.trim()
	}
	compared := diff.Objects(sides.before, sides.after, options)
	sides.annotate(compared.Changes)
	release := plan.Release{
		Name: j.Name, Namespace: j.Namespace, Operation: j.facts.Operation, From: from, To: to, Hooks: hookRuns(j.facts.Steps, j.facts.Operation),
		Status: plan.Unchanged, Changes: compared.Changes, Ignored: compared.Ignored,
	}
	if j.client != nil {
		release.KubeContext = j.client.Context
	}
	last := j.facts.History.Last
	if len(release.Changes) > 0 || release.Operation == plan.Install || release.Operation == plan.Upgrade && last.Status != "deployed" ||
		release.Operation == plan.Uninstall && from != nil {
		release.Status = plan.Changed
	}
	return Result{Release: release, Secrets: j.secrets, UsedRules: compared.Used}
}
