// Package check turns the outcomes of a script into findings. Each code has a file.
package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Input is all that is known of one operation on one release.
type Input struct {
	simulate.Result
	Wording
	goneAPIs []goneAPI
}

// Wording is what the messages and the fixes need besides.
type Wording struct {
	// KubeContext is set if the user named one, so that fixes name it too.
	KubeContext string
	Source      helm.Source
	// Secrets are kept out of whatever a finding quotes. HideValues keeps out all values, as any field may be masked.
	Secrets    *secrets.Set
	HideValues bool
}

// check is a function from the input to findings.
type check func(*Input) []plan.Finding

func checks() []check {
	return []check{
		releaseState, changedByFailure, leftovers, helmfileKeys, terraform, each(startsOver), reinstalled, notDeployed, notSynced,
		releaseTooLarge, emptyCRDFile, forbidden, renamed, unstableRender, valuesDropped, valueObsolete, valueUnused, apiRemoved, apiDeprecated, policy, notChecked, versionRange,
		each(storedAPIRemoved), each(crdOrder), each(notOwned), each(immutableField), each(fieldConflict), each(rejected),
		each(duplicate), each(dataLoss), each(ownedElsewhere), each(orphan), each(crdNotUpgraded), each(unknownKind),
		each(podsRefused), each(missingReference), each(waitNeverEnds), each(crdBreaking), each(versionJump),
		harms(noEndpoints), harms(rolloutStuck), harms(brokenRoute), harms(blindMonitor), harms(downtime), harms(strayEndpoints), harms(staleConfig),
		harms(replicasReset), harms(drainBlocked), harms(addressChanges), harms(tokenRevoked), harms(dataLeftBehind), harms(passwordMismatch),
		each(schema), each(notApplied), each(hookNotRun), each(keptByServer), each(revertsEdit), each(apiWarning), each(restarts), each(crdPending),
	}
}

// Run returns all findings: blockers, then warnings, then notes.
func Run(ctx context.Context, result simulate.Result, wording Wording) ([]plan.Finding, error) {
	gone, err := goneAPIs(ctx, result)
	if err != nil {
		return nil, err
	}
	in := Input{Result: result, Wording: wording, goneAPIs: gone}
	var findings []plan.Finding
	for _, check := range checks() {
		findings = append(findings, check(&in)...)
	}
	order := []plan.Severity{plan.Blocker, plan.Warning, plan.Note}
	slices.SortStableFunc(findings, func(a, b plan.Finding) int {
		return cmp.Compare(slices.Index(order, a.Severity), slices.Index(order, b.Severity))
	})
	return findings, nil
}

// each makes a check of a function that looks at one object.
func each(look func(*Input, *simulate.Outcome) *plan.Finding) check {
	return func(in *Input) (findings []plan.Finding) {
		// Some checks decode the object, which is most of a plan's own work.
		for i, finding := range iter.Map(in.Outcomes, func(o *simulate.Outcome) *plan.Finding { return look(in, o) }) {
			if finding != nil {
				finding.Object = new(diff.Name(in.Outcomes[i].Object()))
				findings = append(findings, *finding)
			}
		}
		return findings
	}
}

// harms makes a check of a function that words one type of fact about the service.
func harms[Fact any](word func(*Input, *manifest.Object, Fact) *plan.Finding) check {
	return func(in *Input) (findings []plan.Finding) {
		for _, harm := range in.Service.Harms {
			fact, is := harm.Fact.(Fact)
			if !is {
				continue
			}
			if finding := word(in, harm.Object, fact); finding != nil {
				finding.Object, finding.Message = new(diff.Name(harm.Object)), in.Secrets.Scrubber()(finding.Message)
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
