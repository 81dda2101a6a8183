// Package check turns the facts about an operation into findings. Each code has a file.
package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Run returns all findings: blockers, then warnings, then notes.
func Run(facts *Facts) []plan.Finding {
	var findings []plan.Finding
	for _, check := range []func(*Facts) []plan.Finding{
		releaseState, releaseTooLarge, overQuota, renamed, unstableRender, valuesDropped, valueObsolete, notChecked,
	} {
		findings = append(findings, check(facts)...)
	}
	for _, check := range []func(*Facts, *Step) *plan.Finding{
		storedAPIRemoved, crdOrder, notOwned, immutableField, fieldConflict, rejected, duplicate,
		dataLoss, ownedElsewhere, orphan, crdNotUpgraded, unknownKind, schema, notApplied, restarts, crdPending,
	} {
		for _, step := range facts.Steps {
			if finding := check(facts, step); finding != nil {
				name := diff.Name(step.Object())
				finding.Object = &name
				findings = append(findings, *finding)
			}
		}
	}
	order := []plan.Severity{plan.Blocker, plan.Warning, plan.Note}
	slices.SortStableFunc(findings, func(a, b plan.Finding) int {
		return cmp.Compare(slices.Index(order, a.Severity), slices.Index(order, b.Severity))
	})
	return findings
}

// some names the first few of many things.
func some(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
