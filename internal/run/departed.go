package run

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/review/compare"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// abandoned returns the plan for a release that the head no longer lists. Nothing uninstalls it.
func (r *pair) abandoned(limits []side.Unchecked) Result {
	s := sides{from: r.from.side, operation: simulate.Comparison(r.old.release())}.scoped(nil)
	s.operation.ChangesRecord = true
	comparison := compare.Comparison{Actions: map[manifest.ID]plan.Action{}}
	for _, object := range s.from.Objects {
		if object.Hook == nil {
			comparison.Before, comparison.Actions[object.ID()] = append(comparison.Before, object), plan.Orphan
		}
	}
	in := check.Input{To: side.Side{Unchecked: limits}, Prediction: simulate.Prediction{Operation: s.operation}, Wording: r.attempt.wording(s)}
	return r.attempt.present(s, comparison, check.Abandoned(in))
}

// warnOfRenames tells each release that is new to the list of the one that it seems to replace.
func (c *change) warnOfRenames(results []Result) {
	gone, fresh := map[string][]check.Instance{}, map[string][]newcomer{}
	// A sync installs nothing: it takes over the objects that are there.
	for _, r := range c.those(func(r *pair) bool { return r.planned && (r.entry().Declared == nil || r.entry().asPrevious() != nil) }) {
		environment := r.entry().Environment
		switch leaves := r.next == nil || r.next.Absent; {
		case leaves && r.from.side.Chart != nil:
			old := instance(r.old.Target, r.from.side)
			old.Uninstalled = r.next != nil
			gone[environment] = append(gone[environment], old)
		case !leaves && !r.wasInstalled() && r.to.side.Chart != nil:
			fresh[environment] = append(fresh[environment], newcomer{instance(r.next.Target, r.to.side), &results[r.position]})
		}
	}
	for environment, newcomers := range fresh {
		warnOfRenames(newcomers, gone[environment])
	}
}

// newcomer is a release that is to be installed, and its plan.
type newcomer struct {
	check.Instance
	result *Result
}

func instance(target Target, s side.Side) check.Instance {
	return check.Instance{KubeContext: target.Cluster.Context, Release: target.release(), Chart: s.Chart.Name, Values: s.Values}
}

func warnOfRenames(newcomers []newcomer, gone []check.Instance) {
	fresh := make([]check.Instance, len(newcomers))
	for i, n := range newcomers {
		fresh[i] = n.Instance
	}
	for i, finding := range check.RenamedReleases(fresh, gone) {
		newcomers[i].result.add(finding)
	}
}

// add puts a warning or a note that only the whole batch tells among those of its severity. It changes no verdict.
func (r *Result) add(finding plan.Finding) {
	if r.Release.Status != plan.Failed {
		findings := r.Release.Findings
		place := slices.IndexFunc(findings, func(f plan.Finding) bool { return f.Severity == plan.Note })
		if place < 0 || finding.Severity == plan.Note {
			place = len(findings)
		}
		r.Release.Findings = slices.Insert(findings, place, finding)
	}
}
