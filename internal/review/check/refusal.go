package check

import (
	"regexp"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

func fails(o *simulate.Outcome, reason merge.Reason) bool {
	return o.Failure != nil && o.Failure.Reason == reason
}

// failure is the finding for a write that fails: a blocker if that is certain, and else a warning.
func (in *Input) failure(code plan.Code, o *simulate.Outcome, lead, cure string) *plan.Finding {
	finding := &plan.Finding{Code: code, Severity: plan.Blocker, Message: lead + ": " + in.quote(o, in.cause(o, o.Failure.Cause)), Fix: cure}
	if !o.Failure.Certain() {
		finding.Severity = plan.Warning
		finding.Message = strings.TrimSuffix(finding.Message, ".") + ". It passes only if " + in.condition(o.Failure.Unless) + "."
		return finding
	}
	if invalid, _ := o.Failure.Cause.(simulate.Invalid); invalid.ByStored {
		finding.Message += ". This goes by the stored release; --three-way-merge looks at the live object."
	}
	// helm-diff's three-way merge fails too on an update that its own dry-run refuses.
	_, dryRunRefused := o.Failure.Cause.(*merge.Refusal)
	isUpdate := o.Managed() && o.Live.Exists()
	finding.Fatal = in.KnownToHelmDiff && in.Checks.ThreeWay && isUpdate && dryRunRefused && code != plan.FieldConflict
	return finding
}

// quote returns a message about the outcome's object, without the values that are secret or too long to read.
func (in *Input) quote(o *simulate.Outcome, message string) string {
	message = in.Secrets.Scrubber()(message)
	hide := in.HideValues || o.Object().Kind == "Secret"
	value := regexp.MustCompile(`(Invalid value|Unsupported value|Duplicate value): ("(\\.|[^"\\])*"|(?s:.*?)(: |$))`)
	message = value.ReplaceAllStringFunc(message, func(match string) string {
		kind, _, _ := strings.Cut(match, ":")
		if hide || len(match) > 120 {
			return kind + match[len(strings.TrimSuffix(match, ": ")):]
		}
		return match
	})
	if hide {
		message = regexp.MustCompile(`(?s)(, got |map\[|\{).*`).ReplaceAllString(message, " …")
	}
	return strings.Join(strings.Fields(message), " ")
}
