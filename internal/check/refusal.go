package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// refusal returns the server's no to the step if the real upgrade will get it too.
func (f *Facts) refusal(step *Step) *merge.Refusal {
	if step.Outcome == nil || step.Outcome.Refusal == nil || f.doubt(step) != "" {
		return nil
	}
	return step.Outcome.Refusal
}

// doubt says why the real write may pass although its dry-run did not; it is empty if it will not.
func (f *Facts) doubt(step *Step) string {
	refusal := step.Outcome.Refusal
	switch {
	case refusal.Reason == merge.NotAllowed:
		return "these credentials may not write"
	case refusal.Reason == merge.DryRunOnly:
		return "only a dry-run is refused"
	case refusal.Reason == merge.NoNamespace && f.namespaceComes(step):
		return "the namespace " + step.At.Namespace + " does not exist yet"
	case refusal.Reason != merge.Rejected:
		return ""
	case step.Definition != nil:
		return "the CRD " + step.Definition.Object.Name + " changes first"
	}
	for _, earlier := range f.Steps {
		if earlier == step {
			break
		}
		if earlier.Desired != nil && prepares(earlier.Desired.ID(), step, refusal) && earlier.writes() {
			return diff.Name(earlier.Desired).String() + " is written first"
		}
	}
	for id := range f.Earlier.Creates {
		if prepares(id, step, refusal) {
			return "an earlier release creates what is needed"
		}
	}
	return ""
}

func (f *Facts) namespaceComes(step *Step) bool {
	// --create-namespace is a flag that helmfile, for one, gives only to the upgrade.
	if f.Flags.DisableValidation || f.Operation == plan.Install && step.At.Namespace == f.Release.Namespace {
		return true
	}
	id := manifest.ID{Kind: "Namespace", Name: step.At.Namespace}
	_, comes := f.Earlier.Creates[id]
	return comes || slices.Contains(f.Earlier.Namespaces, id.Name) || slices.ContainsFunc(f.Steps[:slices.Index(f.Steps, step)], func(earlier *Step) bool {
		return earlier.Outcome != nil && earlier.Desired.Kind == id.Kind && earlier.Desired.Name == id.Name
	})
}

// prepares reports whether writing this other object first could lift the refusal.
func prepares(other manifest.ID, step *Step, refusal *merge.Refusal) bool {
	if other.Namespace != "" && other.Namespace != step.At.Namespace {
		return false
	}
	switch other.Kind {
	case "Role", "ClusterRole":
		return other.Name == fieldpath.Get[string](step.Desired.Fields(), "roleRef", "name") && refusal.Mentions("not found", "attempting to grant")
	case "ServiceAccount":
		return refusal.Mentions(`serviceaccount "` + other.Name + `" not found`)
	case "Namespace":
		return other.Name == step.At.Namespace && refusal.Mentions("PodSecurity", "denied")
	case "LimitRange":
		return refusal.Mentions("usage per", "must specify", "limit to request ratio")
	case "ResourceQuota":
		return refusal.Mentions("quota: " + other.Name)
	case "Service":
		return refusal.Mentions("already allocated") && step.Desired.Kind == "Service"
	}
	// A PriorityClass, or whatever an admission rule looks up.
	return refusal.Mentions(`"`+other.Name+`" not found`, `"`+other.Name+`" does not exist`, "name "+other.Name+" was found")
}

// blocker is the finding for a refusal. helm-diff's three-way merge fails on a refused update too.
func (f *Facts) blocker(code plan.Code, step *Step, lead, cure string) *plan.Finding {
	return &plan.Finding{
		Code: code, Severity: plan.Blocker, Message: lead + ": " + f.quote(step, step.Outcome.Refusal.Message), Fix: cure,
		Fatal: f.Flags.ThreeWay && step.Managed() && step.Live != nil && code != plan.FieldConflict,
	}
}

// quote returns a message about the step's object, without the values that are secret or too long to read.
func (f *Facts) quote(step *Step, message string) string {
	message = f.Secrets.Scrubber()(message)
	hide := f.Flags.HideValues || step.Object().Kind == "Secret"
	value := regexp.MustCompile(`(Invalid value|Unsupported value|Duplicate value): ("(\\.|[^"\\])*"|(?s:.*?)(: |$))`)
	message = value.ReplaceAllStringFunc(message, func(match string) string {
		if kind, _, _ := strings.Cut(match, ":"); hide || len(match) > 120 {
			return kind + match[len(strings.TrimSuffix(match, ": ")):]
		}
		return match
	})
	if hide {
		message = regexp.MustCompile(`(?s)(, got |map\[|\{).*`).ReplaceAllString(message, " …")
	}
	return strings.Join(strings.Fields(message), " ")
}
