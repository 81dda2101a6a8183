package run

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/review/why"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// withExisting marks the findings that the old side has too. That is proved by checking the old side in its turn, and
// only as far as a finding asks for it. Where a proof cannot be had, the finding stays new.
func (a attempt) withExisting(ctx context.Context, s sides, release plan.Release) plan.Release {
	hasOldSide := s.from.Chart != nil || len(s.from.Objects) > 0
	if !hasOldSide || s.procedure.Outline().Old == deploy.OldNotDeployed {
		return release
	}
	release.Findings = slices.Clone(release.Findings)
	for _, proof := range []check.Proof{check.ByNotes, check.ByInstall, check.ByRewrite, check.ByRenders} {
		var open []*plan.Finding
		for i, finding := range release.Findings {
			if check.ProofFor(finding) == proof {
				open = append(open, &release.Findings[i])
			}
		}
		if len(open) == 0 {
			continue
		}
		oldSideHas := a.prove(ctx, s, proof, open)
		for _, finding := range open {
			finding.Existing = oldSideHas(*finding)
		}
	}
	return release
}

func (a attempt) prove(ctx context.Context, s sides, proof check.Proof, open []*plan.Finding) func(plan.Finding) bool {
	var old []plan.Finding
	switch proof {
	case check.ByNotes:
		// Only those of its render count. One on an object, as on an Application that is not followed, may hide this very change.
		old = check.NotesOf(s.from, a.wording(s))
	case check.ByInstall:
		installed := s.from
		installed.KubeVersion = s.to.KubeVersion
		old = a.findingsOf(ctx, s, nil, side.Side{}, installed)
	case check.ByRewrite:
		if s.cluster.Cluster != nil {
			few := concerning(s, open)
			old = a.findingsOf(ctx, s, s.cluster.watched(a.secrets), few, few)
		}
	case check.ByRenders:
		unstable := unstableBefore(ctx, s)
		return func(finding plan.Finding) bool { return check.WasUnstable(*finding.Object, s.from, unstable) }
	}
	return func(finding plan.Finding) bool { return check.Among(finding, old) }
}

// findingsOf checks a deploy of the old side, which knows nothing of what this deploy and its batch bring.
func (a attempt) findingsOf(ctx context.Context, s sides, server simulate.Server, from, to side.Side) []plan.Finding {
	around := simulate.Surroundings{Deployed: s.deployed, Policies: s.policies.own}
	if s.ofCommits {
		// With no cluster, --crds-from says what is there for both sides.
		around.Pending = slices.DeleteFunc(slices.Clone(s.pending), func(d crd.Definition) bool { return d.Origin != crd.Elsewhere })
	}
	checks := s.checks
	checks.CheckPermissions = false
	to.Rendering = nil
	simulated, err := simulate.Run(ctx, server, s.procedure.Script(from, to), checks, around)
	if err != nil {
		return nil
	}
	findings, _ := check.Run(ctx, simulated, a.wording(s)) // The plan itself has met the same error.
	return findings
}

// concerning returns the old side with only the objects that the findings are about, so that few requests are sent again.
func concerning(s sides, findings []*plan.Finding) side.Side {
	few := s.from.Only(func(object *manifest.Object) bool {
		return slices.ContainsFunc(findings, func(finding *plan.Finding) bool { return *finding.Object == diff.Name(object) })
	})
	few.CRDs = nil
	return few
}

// unstableBefore returns the old side's objects that differ between renders. A stored revision cannot be rendered again,
// unless its chart is still the same.
func unstableBefore(ctx context.Context, s sides) []*manifest.Object {
	rendering := s.from.Rendering
	if rendering == nil && s.from.Chart != nil && s.to.Rendering != nil && why.SameChart(s.from, s.to) {
		rendering = s.to.Rendering
	}
	if rendering == nil || rendering.Unstable == nil {
		return nil
	}
	objects, _ := rendering.Unstable(ctx, s.from.Values) // A render that fails proves nothing.
	return objects
}
