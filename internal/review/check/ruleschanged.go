package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/plan"
)

// RuleEdit is one way in which a pull request changes the rules by which it is judged.
type RuleEdit struct {
	Verb EditVerb
	// Rule is a flag with its value, or the kind and name of an object of --policy.
	Rule   string
	Effect EditEffect
	// LetsThrough names what the edit bears on in one release's plan.
	LetsThrough []string
}

// EditVerb says what is done to a rule.
type EditVerb string

// The verbs.
const (
	AddsRule    EditVerb = "adds"
	RemovesRule EditVerb = "removes"
	ChangesRule EditVerb = "changes"
)

// EditEffect says what an edit does to this plan.
type EditEffect int

// The effects.
const (
	// Tightens is an edit that counts at once, and lets nothing through.
	Tightens EditEffect = iota
	// HidesLater and PassesLater count only once they are merged.
	HidesLater
	PassesLater
	// Accepts, Masks, Deploys and Counts count at once.
	Accepts
	Masks
	Deploys
	Counts
	// Waits is any other edit that counts only once it is merged.
	Waits
)

// RulesChanged returns the warnings on the edits, first those that let something through.
func RulesChanged(edits []RuleEdit) []plan.Finding {
	// Many more would push the blockers out of a comment.
	const most = 10
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b RuleEdit) int { return cmp.Compare(min(len(b.LetsThrough), 1), min(len(a.LetsThrough), 1)) })
	var findings []plan.Finding
	warn := func(message string) {
		findings = append(findings, plan.Finding{Code: plan.RulesChanged, Severity: plan.Warning, Message: message})
	}
	for _, edit := range edits[:min(len(edits), most)] {
		warn(fmt.Sprintf("The pull request %s %s. %s", edit.Verb, edit.Rule, edit.consequence()))
	}
	if len(edits) > most {
		warn(fmt.Sprintf("The pull request makes %d more edits to its rules.", len(edits)-most))
	}
	if len(findings) > 0 {
		findings[len(findings)-1].Fix = advice("Have the owners of the rules approve this, best in a pull request of its own.")
	}
	return findings
}

func (e RuleEdit) consequence() string {
	const most, later = 5, "That counts once it is merged, and not in this plan"
	things := strings.Join(e.LetsThrough[:min(len(e.LetsThrough), most)], ", ")
	if len(e.LetsThrough) > most {
		things += fmt.Sprintf(" and %d more", len(e.LetsThrough)-most)
	}
	switch none := things == ""; {
	case e.Effect == Tightens:
		return "That counts in this plan, and lets nothing through."
	case e.Effect == Deploys:
		return "Helm will obey it, so it counts in this plan."
	case e.Effect == Counts:
		return "That counts in this plan."
	case e.Effect == Masks:
		return "That counts in this plan, which shows only whether those fields change."
	case e.Effect == Accepts && none:
		return "That counts in this plan, where it accepts no more than before."
	case e.Effect == Accepts:
		return "That counts in this plan, where it accepts " + things + "."
	case e.Effect == HidesLater && !none:
		return later + ", where it would hide changes to " + things + "."
	case e.Effect == PassesLater && !none:
		return "The base's rules still count in this plan. Without them, this would pass: " + things + "."
	case e.Effect == PassesLater:
		return "The rules of both sides count in this plan."
	}
	return later + "."
}
