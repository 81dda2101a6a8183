package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/review/gate"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Plan is that of one unit.
type Plan struct {
	ID source.ID
	plan.Release
	// RefusedAtBase are those of its findings that only the base's policies give.
	RefusedAtBase []plan.Finding
}

// Findings returns those of each plan on the edits to its rules. An edit to the job's files is told where it lets
// something through, or else once.
func (p *PullRequest) Findings(plans []Plan) [][]plan.Finding {
	told := make([][]check.RuleEdit, len(plans))
	for i, one := range plans {
		for _, e := range p.own(p.judged[one.ID].edits) {
			told[i] = append(told[i], e.in(one))
		}
	}
	for _, e := range p.edits {
		reachesAny := false
		for i, one := range plans {
			if reached := e.in(one); len(reached.LetsThrough) > 0 {
				told[i], reachesAny = append(told[i], reached), true
			}
		}
		if !reachesAny && len(plans) > 0 {
			first := max(slices.IndexFunc(plans, func(one Plan) bool { return one.Status != plan.Unchanged }), 0)
			told[first] = append(told[first], e.RuleEdit)
		}
	}
	findings := make([][]plan.Finding, len(plans))
	for i, one := range plans {
		allowed := slices.Concat(p.job.Base.Rules.Allowed, p.judged[one.ID].allowed)
		findings[i] = check.RulesChanged(told[i])
		for j, finding := range findings[i] {
			findings[i][j].Accepted = allowed.Accepts(one.Release, finding)
		}
	}
	return findings
}

func (e edit) in(p Plan) check.RuleEdit {
	if e.reaches != nil {
		e.LetsThrough = e.reaches(p)
	}
	return e.RuleEdit
}

func changesTo(selects func(plan.Change) bool) func(Plan) []string {
	return func(p Plan) (names []string) {
		for _, change := range p.Changes {
			if selects(change) {
				names = append(names, change.Object.String())
			}
		}
		return names
	}
}

func ignoredBy(rule diff.Rule) func(Plan) []string {
	return changesTo(func(change plan.Change) bool {
		// The plan has printed these from objects. One that does not parse is not named.
		before, _ := manifest.Parse(change.BeforeText, manifest.Options{Namespace: change.Namespace})
		after, _ := manifest.Parse(change.AfterText, manifest.Options{Namespace: change.Namespace})
		return diff.Objects(before, after, diff.Options{Secrets: diff.Show, Ignore: []diff.Rule{rule}}).Ignored > 0
	})
}

func withLines(pattern *regexp.Regexp) func(Plan) []string {
	return changesTo(func(change plan.Change) bool {
		before, after := strings.Split(change.BeforeText, "\n"), strings.Split(change.AfterText, "\n")
		return slices.ContainsFunc(slices.Concat(only(before, after, asIs), only(after, before, asIs)), pattern.MatchString)
	})
}

func findingsThat(selects func(plan.Release, plan.Finding) bool) func(Plan) []string {
	return func(p Plan) []string {
		return findingNames(slices.DeleteFunc(slices.Clone(p.Findings), func(f plan.Finding) bool { return !selects(p.Release, f) }))
	}
}

func acceptedBy(rule gate.Rule, before gate.Allowed) func(Plan) []string {
	return findingsThat(func(release plan.Release, finding plan.Finding) bool {
		return gate.Allowed{rule}.Accepts(release, finding) && !before.Accepts(release, finding)
	})
}

func failingOnlyBy(word string, others []string) func(Plan) []string {
	return findingsThat(func(_ plan.Release, finding plan.Finding) bool {
		alone := plan.Release{Findings: []plan.Finding{finding}}
		return gate.FailOn(word).Fails(alone) && !gate.FailOn(strings.Join(others, ",")).Fails(alone)
	})
}

// findingNames reads "data-loss of PersistentVolumeClaim shop/cache".
func findingNames(findings []plan.Finding) (names []string) {
	for _, finding := range findings {
		name := string(finding.Code)
		if finding.Object != nil {
			name += " of " + finding.Object.String()
		}
		names = append(names, name)
	}
	return slices.Compact(names)
}
