package deploy

import (
	"cmp"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Revision is one whose writes may still be in the cluster. Helm goes by one revision alone, and so never cleans up
// after another once an operation has failed. It is also a Note on a script.
type Revision struct {
	Number int
	Status string
	// Objects are those of its manifest.
	Objects []*manifest.Object
	// Repaired says that a later revision has been deployed.
	Repaired bool
}

// lastDeployed returns the number of the revision that last was, or 0.
func (s State) lastDeployed() int {
	if deployed := cmp.Or(s.History.Deployed, s.History.Superseded); deployed != nil {
		return deployed.Chart.Revision
	}
	return 0
}

// Revisions returns the unfinished ones, the latest first, and then the last deployed one. It is empty if none has failed.
func (s State) Revisions(env side.Env) ([]Revision, error) {
	if len(s.Unfinished) == 0 {
		return nil, nil
	}
	env.NoHooks = true
	var revisions []Revision
	for _, release := range slices.Concat(s.Unfinished, []*helm.Release{cmp.Or(s.History.Deployed, s.History.Superseded)}) {
		if release == nil {
			continue
		}
		stored, err := side.Stored(release, env)
		if err != nil {
			return nil, err
		}
		number := release.Chart.Revision
		revisions = append(revisions, Revision{Number: number, Status: release.Status, Objects: stored.Objects, Repaired: number < s.lastDeployed()})
	}
	return revisions, nil
}

// Following returns the procedure with the state's Revisions as notes on its script.
func (s State) Following(procedure Procedure, env side.Env) (Procedure, error) {
	revisions, err := s.Revisions(env)
	return afterFailure{Procedure: procedure, revisions: revisions}, err
}

type afterFailure struct {
	Procedure
	revisions []Revision
}

func (a afterFailure) Script(from, to side.Side) Script {
	script := a.Procedure.Script(from, to)
	for _, revision := range a.revisions {
		script.Notes = append(script.Notes, revision)
	}
	return script
}
