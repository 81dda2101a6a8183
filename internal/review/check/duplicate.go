package check

import (
	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func duplicate(_ *Input, o *simulate.Outcome) *plan.Finding {
	if !repeated(o) {
		return nil
	}
	finding := &plan.Finding{
		Code: plan.Duplicate, Severity: plan.Warning,
		Message: "It is rendered more than once, again by " + o.Desired.Source + ". Helm writes each in turn, so the last one wins.",
		Fix:     advice("Give each its own name, or render only one."),
	}
	if fails(o, merge.Exists) {
		finding.Severity = plan.Blocker
		finding.Message = "It is rendered more than once, again by " + o.Desired.Source + ". Helm creates the first, and fails on the next."
	}
	return finding
}

// Shared is the finding for an object that is new to one Application, and that another has too.
func Shared(object *manifest.Object, other string, fails bool) plan.Finding {
	finding := plan.Finding{
		Code: plan.Duplicate, Severity: plan.Warning, Object: new(diff.Name(object)),
		Message: "The Application " + other + " deploys it too. The two race to overwrite it, and the one that loses is out of sync.",
		Fix:     advice("Give each its own name, or leave it to one of the two."),
	}
	if fails {
		finding.Severity = plan.Blocker
		finding.Message = "The Application " + other + " deploys it too, so with FailOnSharedResource=true the sync fails."
	}
	return finding
}

func repeated(o *simulate.Outcome) bool { return o.Repeat && o.Desired != nil && o.Managed() }
