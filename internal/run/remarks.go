package run

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/plan"
)

// remark is a finding on one unit that only the whole batch tells.
type remark struct {
	// unit is a position in the batch.
	unit    int
	finding plan.Finding
}

// remarked returns the results with the remarks among their findings.
func remarked(results []Result, remarks []remark) []Result {
	results = slices.Clone(results)
	for _, r := range remarks {
		// A deployer that knows of a new name has said so, and leaves nothing to guess.
		toldAlready := isRenamedRelease(r.finding) && slices.ContainsFunc(results[r.unit].Release.Findings, isRenamedRelease)
		if !toldAlready {
			results[r.unit] = results[r.unit].with(r.finding)
		}
	}
	return results
}

func isRenamedRelease(f plan.Finding) bool { return f.Code == plan.Renamed && f.Object == nil }

// with returns the result with one more finding, after the others of its severity.
func (r Result) with(finding plan.Finding) Result {
	if r.Release.Status == plan.Failed {
		return r
	}
	findings := r.Release.Findings
	place := slices.IndexFunc(findings, func(f plan.Finding) bool { return f.Severity == plan.Note })
	if place < 0 || finding.Severity == plan.Note {
		place = len(findings)
	}
	if finding.Severity == plan.Blocker {
		r.Release.Status, place = plan.Blocked, 0
	}
	r.Release.Findings = slices.Insert(slices.Clone(findings), place, finding)
	return r
}

// newcomer is a release that is to be installed, and its position in the batch.
type newcomer struct {
	check.Instance
	unit int
}

func instance(target Target, s side.Side) check.Instance {
	return check.Instance{KubeContext: target.Cluster.Context, Release: target.Release(), Chart: s.Chart.Name, Values: s.Values}
}

// renames tells each newcomer of the release that it seems to replace.
func renames(newcomers []newcomer, gone []check.Instance) (remarks []remark) {
	fresh := make([]check.Instance, len(newcomers))
	for i, n := range newcomers {
		fresh[i] = n.Instance
	}
	for i, finding := range check.RenamedReleases(fresh, gone) {
		remarks = append(remarks, remark{unit: newcomers[i].unit, finding: finding})
	}
	return remarks
}
