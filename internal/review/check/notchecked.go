package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/serving"
	"github.com/helm-diff2/helm-diff2/plan"
)

// notChecked gives one note for each reason, however many objects it is about.
func notChecked(in *Input) []plan.Finding {
	limits := slices.Concat(in.To.Unchecked, withoutCluster(in))
	if in.Removes {
		limits = append(limits, in.From.Unchecked...)
	}
	objects, unrendered := map[string][]string{}, map[string]bool{}
	for _, o := range in.Outcomes {
		if unapplied, found := simulate.FactOf[simulate.Unapplied](&o); found && unapplied == simulate.Unparsable {
			limits = append(limits, side.UnreadableCRDs(fmt.Errorf("%s: %w", o.Desired.Source, o.Desired.Err())))
		}
		for _, gap := range simulate.FactsOf[simulate.Gap](&o) {
			if gap.Kind == simulate.SkippedUnrendered {
				unrendered[gap.Name] = true
			} else if limit := (side.Unchecked{Message: gapText(gap)}); gap.AboutRelease() && !slices.Contains(limits, limit) {
				limits = append(limits, limit)
			}
		}
		for _, reason := range in.whyUnchecked(&o) {
			objects[reason] = append(objects[reason], diff.Name(o.Object()).String())
		}
	}
	for _, harm := range in.Service.Harms {
		if unlisted, is := harm.Fact.(serving.Unlisted); is {
			reason := "These credentials may not list Ingresses, so it is not known whether one names a port that is taken from"
			if unlisted.Kind.Kind == "Node" {
				reason = "These credentials may not list nodes, so it is not known whether one has the labels for the pods of"
			}
			objects[reason] = append(objects[reason], diff.Name(harm.Object).String())
		}
	}
	if len(unrendered) > 0 {
		objects["It is not known whether an unchanged release that cannot be rendered counts on what changes here"] = slices.Sorted(maps.Keys(unrendered))
	}
	for _, reason := range slices.Sorted(maps.Keys(objects)) {
		limits = append(limits, side.Unchecked{Message: reason + ": " + some(objects[reason]) + "."})
	}
	findings := make([]plan.Finding, len(limits))
	for i, limit := range limits {
		findings[i] = plan.Finding{Code: plan.NotChecked, Severity: plan.Note, Message: in.Secrets.Scrubber()(limit.Message)}
		if limit.Fix != "" {
			findings[i].Fix = advice(limit.Fix)
		}
	}
	return findings
}

// Unrendered is the note for an entry that cannot be rendered, and whose inputs are the same on both sides.
func Unrendered(why string) plan.Finding {
	return plan.Finding{Code: plan.NotChecked, Severity: plan.Note, Message: "Its inputs are the same, and it cannot be rendered: " + why}
}

// Doubt returns the note for what is not known of an entry that is not rendered.
func Doubt(doubt side.Unchecked) plan.Finding {
	return plan.Finding{Code: plan.NotChecked, Severity: plan.Note, Message: doubt.Message, Fix: advice(doubt.Fix)}
}

func withoutCluster(in *Input) (limits []side.Unchecked) {
	if in.ClusterAsked {
		return nil
	}
	if in.Checks.Merges() && !in.Offline {
		limits = append(limits, side.Unchecked{
			Message: "No cluster was asked, so what is live, and its policies, webhooks and quotas, are not checked.",
			Fix:     "To read them, pass --dry-run=none",
		})
	}
	if in.Checks.CheckPermissions {
		limits = append(limits, side.Unchecked{Message: "No cluster was asked, so permissions are not checked.", Fix: "Plan against the cluster to check them."})
	}
	return limits
}

// whyUnchecked returns what is not known of one object, in words that its name can follow.
func (in *Input) whyUnchecked(o *simulate.Outcome) (reasons []string) {
	if o.Part == deploy.InHousekeeping {
		return nil
	}
	excused, isExcused := simulate.FactOf[simulate.Excused](o)
	if o.Live.State == simulate.Forbidden {
		reasons = append(reasons, "These credentials may not read what is live, so its ownership, keep policy or definition is not known")
	} else if isExcused && o.Failure == nil {
		reasons = append(reasons, "The API server could not check the write, as "+excuse(excused.Excuse)+", so the merge is local")
	}
	if unplanned, found := deploy.Find[deploy.NotFollowed](o.Notes); found {
		reasons = append(reasons, "What these deploy is not planned; to follow them, "+unplanned.Follow)
	}
	// One finding that the server has not judged an object is enough.
	toldOf := o.Failure != nil || isExcused || in.Checks.CheckPermissions && o.DryRunForbidden()
	for _, gap := range simulate.FactsOf[simulate.Gap](o) {
		if !gap.AboutRelease() && (!toldOf || gap.Kind == simulate.OwnPolicyNotEvaluated) {
			reasons = append(reasons, gapText(gap))
		}
	}
	return reasons
}

// gapText is a sentence for a gap about the release, and else words that the names of objects can follow.
func gapText(gap simulate.Gap) string {
	const mayNot = "These credentials may not "
	return map[simulate.GapKind]string{
		simulate.WebhookNotAsked:              "With no dry-run, the webhook " + gap.Name + " was not asked about",
		simulate.WebhookNotAskedAboutDeletion: "No deletion is ever sent, so the webhook " + gap.Name + " was not asked about that of",
		simulate.MutatingPolicyNotApplied:     "With no dry-run, the MutatingAdmissionPolicy " + gap.Name + " was not applied to",
		simulate.AdmissionRulesUnlisted:       mayNot + "list the cluster's webhooks or policies, which may refuse what is done with",
		simulate.PolicyNotEvaluated:           "The ValidatingAdmissionPolicy " + gap.Name + " hangs on " + gap.HangsOn + ", so it was not evaluated for",
		simulate.OwnPolicyNotEvaluated:        "The policy " + gap.Name + " hangs on " + gap.HangsOn + ", so it was not evaluated for",
		simulate.SchemaUnusable:               "The schema of the CRD cannot be used, so it has not checked",
		simulate.CRDUnreadable:                mayNot + "read CRDs, so no schema has checked",
		simulate.ExtensionServerNotAsked:      "With no dry-run, the extension server that has its own rules was not asked about",
		simulate.StorageClassUnreadable:       mayNot + "read StorageClasses, so it is not known whether one allows the growth of",
		simulate.NamespaceUnreadable:          mayNot + "read the namespace " + gap.Name + ", so its Pod Security level was not held against",
		simulate.PodQuotasUnlisted:            mayNot + "list the quotas of " + gap.Name + ", so those were not held against the pods of",
		simulate.ReferenceUnreadable:          mayNot + "read a " + gap.Name + ", so it is not known whether there is one for the pods of",

		simulate.ServicesUnlisted:       mayNot + "list the Services of all namespaces, so it is not known whether the cluster address " + gap.Name + " is free.",
		simulate.QuotasUnlisted:         mayNot + "list quotas, so new objects are not added up against those of " + gap.Name + ".",
		simulate.NamespaceMustBeCreated: "The namespace " + gap.Name + " does not exist, so the install needs --create-namespace, which helmfile passes unasked, or something else that creates it first.",
	}[gap.Kind]
}
