package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/plan"
)

// notChecked gives one note for each reason, however many objects it is about.
func notChecked(in *Input) []plan.Finding {
	limits := slices.Concat(in.To.Unchecked, in.Unchecked)
	if in.Operation.Removes {
		limits = append(limits, in.From.Unchecked...)
	}
	objects := map[string][]string{}
	for _, step := range slices.Concat(in.Housekeeping, in.Steps) {
		if step.Folder == simulate.FolderUnparsable {
			limits = append(limits, side.UnreadableCRDs(fmt.Errorf("%s: %w", step.Desired.Source, step.Desired.Err())))
		}
		reasons := slices.Compact(slices.Sorted(slices.Values(append([]string{whyUnchecked(step), in.Operation.OptionsOf(step.Object()).Unchecked}, step.Gaps...))))
		for _, reason := range slices.DeleteFunc(reasons, func(reason string) bool { return reason == "" }) {
			objects[reason] = append(objects[reason], diff.Name(step.Object()).String())
		}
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

func whyUnchecked(step simulate.Step) string {
	switch {
	case step.Part == simulate.InHousekeeping:
		return ""
	case step.Live.State == simulate.Forbidden:
		return "These credentials may not read what is live, so its ownership, keep policy or definition is not known"
	case step.Unchecked != "":
		return "The API server could not check the write, as " + step.Unchecked + ", so the merge is local"
	}
	return ""
}
