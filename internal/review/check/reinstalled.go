package check

import (
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/deploy/flux"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/plan"
)

// reinstalled tells of what Flux deletes, or may delete, although the commit does not ask for that.
func reinstalled(in *Input) (findings []plan.Finding) {
	if change, found := deploy.Find[flux.Reinstalled](in.Notes); found {
		cure := "If that is not meant, keep the release's " + change.Changed + " as it was."
		if change.InPlace != "" {
			cure = "To upgrade in place, set " + change.InPlace + "."
		}
		findings = append(findings, plan.Finding{
			Code: plan.Renamed, Severity: plan.Warning, Fix: advice(cure),
			Message: "The release's " + change.Changed + " changes, so Flux uninstalls it first and then installs it anew, also the objects that look the same.",
		})
	}
	if upset, found := deploy.Find[flux.Upset](in.Notes); found {
		findings = append(findings, upsetBy(upset, upset.Object.String()+", and with it all that is deployed here"))
	}
	// Each cause is told once, with all of its objects.
	var causes []flux.Upset
	objects := map[flux.Upset][]string{}
	for _, o := range in.Outcomes {
		for _, upset := range upsetsOf(&o) {
			if upset.Object = (plan.Object{}); objects[upset] == nil {
				causes = append(causes, upset)
			}
			objects[upset] = append(objects[upset], diff.Name(o.Object()).String())
		}
	}
	for _, cause := range causes {
		findings = append(findings, upsetBy(cause, some(objects[cause])))
	}
	return append(findings, lostToRemediation(in)...)
}

// upsetsOf returns the races that bear on one object.
func upsetsOf(o *simulate.Outcome) (upsets []flux.Upset) {
	for _, note := range o.Notes {
		if upset, is := note.(flux.Upset); is && !o.Live.Gone() {
			upsets = append(upsets, upset)
		} else if forced, is := note.(flux.ForcedByOldSpec); is && isReplaced(o) {
			upsets = append(upsets, flux.Upset{Why: flux.OldSpecDeletes, By: forced.By})
		}
	}
	return upsets
}

func upsetBy(upset flux.Upset, objects string) plan.Finding {
	const specAndFiles = "The commit changes both the spec and the files of %s. These race: Flux most often applies the new files with the old spec first, and "
	finding := plan.Finding{Code: plan.Renamed, Severity: plan.Warning, Fix: upsetCure(upset)}
	switch upset.Why {
	case flux.OldSpecDeletes:
		finding.Code, finding.Message = plan.NotApplied, fmt.Sprintf(specAndFiles+"so deletes %s.", upset.By, objects)
	case flux.OldSpecKeeps:
		finding.Code, finding.Message = plan.NotApplied, fmt.Sprintf(specAndFiles+"then never prunes %s.", upset.By, objects)
	case flux.Moves:
		finding.Message = fmt.Sprintf("What moves from %s to %s is in a race: if the first is the quicker, it deletes %s, and the second makes that anew.",
			upset.By, upset.To, objects)
	case flux.HandsOver:
		finding.Message = fmt.Sprintf("%s takes the release over from %s, which uninstalls it. These race, and either way its objects are deleted before they are made anew.",
			upset.To, upset.Object)
	case flux.ForcedOut:
		finding.Message = fmt.Sprintf("The API server refuses the update, so %s, which has force, deletes %s. It cannot make that anew.", upset.By, objects)
	}
	return finding
}

func upsetCure(upset flux.Upset) string {
	switch upset.Why {
	case flux.Moves:
		return advice("Make two commits: first give what moves the annotation " + flux.MarkPrefix + "prune: disabled, and move it once Flux has applied that.")
	case flux.HandsOver:
		return advice("Make two commits: first suspend the old HelmRelease, and replace it once Flux has applied that.")
	case flux.ForcedOut:
		return advice("Correct " + upset.Object.String() + ".")
	}
	return advice("Make two commits: change the spec of " + upset.By.String() + " first, and its files once Flux has applied that.")
}

// lostToRemediation is data-loss, for an upgrade that is sure to fail and that Flux cures with an uninstall.
func lostToRemediation(in *Input) (findings []plan.Finding) {
	_, uninstalls := deploy.Find[deploy.ReinstallsOnFailure](in.Notes)
	failsUpgrade := func(o simulate.Outcome) bool {
		return o.Managed() && o.Failure != nil && (o.Failure.Certain() || o.Failure.Unless == simulate.InstalledAnew{})
	}
	if !uninstalls || !slices.ContainsFunc(in.Outcomes, failsUpgrade) {
		return nil
	}
	for _, o := range in.Outcomes {
		if !o.Managed() || o.Stored == nil || o.Desired == nil || goesWith(o.Stored) == "" {
			continue
		}
		if _, kept := o.Desired.Annotation(o.Keep.Key); !kept {
			findings = append(findings, plan.Finding{
				Code: plan.DataLoss, Severity: plan.Warning, Object: new(diff.Name(o.Stored)),
				Message: "The upgrade fails, and Flux then uninstalls the release. That deletes it, and with it " + goesWith(o.Stored) + ".",
				Fix:     advice("Mend the upgrade, or set spec.upgrade.remediation.strategy to rollback."),
			})
		}
	}
	return findings
}
