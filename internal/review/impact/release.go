package impact

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/review/why"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// judge works out the verdict on what one release changes.
type judge struct {
	Subject
	others  []Subject
	changes []plan.Change
	// selectors has, for each label that was asked about, an object that selects by it, or nil.
	selectors map[string]*manifest.Object
	// leftTo holds the positions, among the others, of the releases whose plans show what a change of this one does.
	leftTo []int
	// changesOwn says that not every change is left to another release.
	changesOwn bool
}

func (j *judge) verdict() Verdict {
	release := j.Release
	switch {
	case j.Changes == nil && release.Status == plan.Unchanged:
		return none()
	case j.Changes == nil:
		return review("its changes were not compared field by field")
	case j.ChangesRecord && release.Operation == plan.Install:
		return review("it is installed")
	case j.ChangesRecord && release.Operation == plan.Uninstall:
		return review("it is uninstalled")
	}
	j.changes = j.Changes()
	verdict := none()
	for _, change := range j.changes {
		if verdict = verdict.or(j.ofChange(change)); verdict.Impact == plan.ImpactReview {
			if !slices.ContainsFunc(release.Changes, func(shown plan.Change) bool { return shown.Object == change.Object }) {
				verdict.Reason += ", which is only ignored"
			}
			return verdict
		}
	}
	if len(release.Changes) > 0 {
		verdict = verdict.or(Verdict{Impact: plan.ImpactMetadata, Reason: "comments or the spelling of its manifests change"})
	}
	return verdict.or(j.beyondObjects(verdict.Impact != plan.ImpactNone))
}

// beyondObjects judges what a deploy does besides writing the objects that change.
func (j *judge) beyondObjects(objectsChange bool) Verdict {
	// Flux upgrades for a new chart or new values, and so runs the hooks, even if no object changes.
	deploys := objectsChange || j.hasOtherInputs()
	// An edit to a template may lie in a hook that is left out, or in a branch that only a cluster takes.
	editsChart := j.bothRendered() && !why.SameChart(j.From, j.To)
	switch hooks := j.Release.Hooks; {
	case j.ChangesRecord:
		return review("the deploy changes more than its objects show, such as an encrypted value or the release's state")
	case j.DeployedOtherwise:
		return review("the flags or the hooks that it is deployed with change")
	case j.changesCRDsFolder():
		return review("the chart's crds/ change")
	case deploys && len(hooks) > 0:
		return review("the %s hook %s %s runs", hooks[0].Event, hooks[0].Kind, hooks[0].Name)
	case (deploys || editsChart) && j.SideEffect != "":
		return review("%s", j.SideEffect)
	case j.changesOwn || j.hasOtherInputs() || editsChart:
		return ofFirst(j.Release, cloudsChanges)
	}
	return none()
}

func (j *judge) bothRendered() bool {
	return j.From.Rendering != nil && j.To.Rendering != nil && j.From.Chart != nil && j.To.Chart != nil
}

func (j *judge) hasOtherInputs() bool {
	// A stored revision has all numbers as floats, which JSON does not tell from whole ones.
	before, _ := json.Marshal(j.From.Values)
	after, _ := json.Marshal(j.To.Values)
	otherValues := len(j.From.Values)+len(j.To.Values) > 0 && !bytes.Equal(before, after)
	return otherValues || chartVersion(j.Release.From) != chartVersion(j.Release.To)
}

func chartVersion(chart *plan.Chart) string {
	if chart == nil {
		return ""
	}
	return chart.Name + "-" + chart.Version
}

// changesCRDsFolder compares two charts' crds/, which are no change of a plan unless they are asked for. Against a
// cluster, and wherever it is accepted, the finding crd-not-upgraded speaks for them.
func (j *judge) changesCRDsFolder() bool {
	if !j.bothRendered() {
		return false
	}
	return slices.ContainsFunc(diff.Objects(j.From.CRDs, j.To.CRDs, diff.Options{}).Changes, func(change plan.Change) bool {
		isAccepted := slices.ContainsFunc(j.Release.Findings, func(f plan.Finding) bool {
			return f.Code == plan.CRDNotUpgraded && f.Accepted && f.Object != nil && f.Object.Name == change.Name
		})
		return !isAccepted && j.ofChange(change).Impact == plan.ImpactReview
	})
}
