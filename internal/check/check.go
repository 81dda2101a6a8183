// Package check turns the facts about an operation into findings. Each code has a file.
package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/plan"
)

// check is a function from the facts to findings. It changes nothing, so that all can run at once.
type check func(*Facts) []plan.Finding

// Run returns all findings: blockers, then warnings, then notes.
func Run(facts *Facts) []plan.Finding {
	checks := []check{
		releaseState, releaseTooLarge, overQuota, renamed, unstableRender, valuesDropped, valueObsolete, notChecked,
		each(storedAPIRemoved), each(crdOrder), each(notOwned), each(immutableField), each(fieldConflict), each(rejected),
		each(duplicate), each(dataLoss), each(ownedElsewhere), each(orphan), each(crdNotUpgraded), each(unknownKind),
		each(schema), each(notApplied), each(restarts), each(crdPending),
	}
	findings := slices.Concat(iter.Mapper[check, []plan.Finding]{MaxGoroutines: len(checks)}.Map(checks, func(c *check) []plan.Finding { return (*c)(facts) })...)
	order := []plan.Severity{plan.Blocker, plan.Warning, plan.Note}
	slices.SortStableFunc(findings, func(a, b plan.Finding) int {
		return cmp.Compare(slices.Index(order, a.Severity), slices.Index(order, b.Severity))
	})
	return findings
}

// each makes a check of a function that looks at one object.
func each(look func(*Facts, *Step) *plan.Finding) check {
	return func(facts *Facts) (findings []plan.Finding) {
		for _, step := range facts.Steps {
			if finding := look(facts, step); finding != nil {
				name := diff.Name(step.Object())
				finding.Object = &name
				findings = append(findings, *finding)
			}
		}
		return findings
	}
}

// some names the first few of many things.
func some(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
