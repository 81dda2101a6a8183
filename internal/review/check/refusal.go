package check

import (
	"regexp"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

func fails(step *simulate.Step, reason merge.Reason) bool {
	return step.Failure != nil && step.Failure.Reason == reason
}

// failure is the finding for a write that fails: a blocker if that is certain, and else a warning.
func (in *Input) failure(code plan.Code, step *simulate.Step, lead, cure string) *plan.Finding {
	finding := &plan.Finding{Code: code, Severity: plan.Blocker, Message: lead + ": " + in.quote(step, step.Failure.Message), Fix: cure}
	if !step.Failure.Certain() {
		finding.Severity = plan.Warning
		finding.Message = strings.TrimSuffix(finding.Message, ".") + ". It passes only if " + step.Failure.Unless + "."
		return finding
	}
	if step.Failure.Assumed {
		finding.Message += ". This goes by the stored release; --three-way-merge looks at the live object."
	}
	// helm-diff's three-way merge fails too on an update that its own dry-run refuses.
	dryRunRefused := step.Outcome != nil && step.Outcome.Refusal != nil && step.Outcome.Refusal.Message == step.Failure.Message
	isUpdate := step.Managed() && step.Live.Exists()
	finding.Fatal = in.Operation.AsHelmDiffWould() && in.Operation.Flags.ThreeWay && isUpdate && dryRunRefused && code != plan.FieldConflict
	return finding
}

// quote returns a message about the step's object, without the values that are secret or too long to read.
func (in *Input) quote(step *simulate.Step, message string) string {
	message = in.Secrets.Scrubber()(message)
	hide := in.HideValues || step.Object().Kind == "Secret"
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
