package check

import (
	"maps"
	"slices"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/plan"
)

// notChecked gives one note for each reason, however many objects it is about.
func notChecked(f *Facts) []plan.Finding {
	var findings []plan.Finding
	for _, unchecked := range f.Unchecked {
		findings = append(findings, plan.Finding{Code: plan.NotChecked, Severity: plan.Note, Message: unchecked.Message, Fix: advice(unchecked.Fix)})
	}
	objects := map[string][]string{}
	for _, namespace := range f.QuotasUnread {
		// The dry-run of a single object has been held against the quota already.
		const reason = "These credentials may not list quotas, so new objects are not added up against those of"
		if needs, _ := f.needs(namespace, ""); len(needs) > 2 {
			objects[reason] = append(objects[reason], namespace)
		}
	}
	for _, step := range f.Steps {
		name := diff.Name(step.Object()).String()
		if step.Forbidden != nil {
			const reason = "These credentials may not read what is live, so its ownership, keep policy or definition is not known"
			objects[reason] = append(objects[reason], name)
		}
		if step.Outcome != nil && step.Outcome.Refusal != nil {
			if doubt := f.doubt(step); doubt != "" {
				reason := "The API server could not check the write, as " + doubt + ", so the merge is local"
				objects[reason] = append(objects[reason], name)
			}
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(objects)) {
		findings = append(findings, plan.Finding{Code: plan.NotChecked, Severity: plan.Note, Message: reason + ": " + some(objects[reason]) + "."})
	}
	return findings
}
