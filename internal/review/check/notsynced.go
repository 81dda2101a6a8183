package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/plan"
)

// notSynced tells why a sync, or a part of it, does not happen: by not-applied if it waits, and by rejected if it is refused.
func notSynced(in *Input) (findings []plan.Finding) {
	for _, note := range in.Notes {
		finding := plan.Finding{Code: plan.NotApplied, Severity: plan.Warning}
		switch note := note.(type) {
		case deploy.Unsynced:
			finding.Object = new(diff.Name(note.Object))
			finding.Message, finding.Fix = in.whyUnsynced(note.Because)
		case deploy.UsuallyExcluded:
			finding = plan.Finding{
				Code: plan.NotChecked, Severity: plan.Note, Object: new(diff.Name(note.Object)),
				Message: "As it is shipped, " + in.Deployer + " deploys no object of this kind, and its argocd-cm was not seen.",
				Fix:     advice("See resource.exclusions there, or plan against its cluster."),
			}
		case deploy.ProjectUnseen:
			finding = plan.Finding{
				Code: plan.NotChecked, Severity: plan.Note, Fix: advice("Plan against its cluster."),
				Message: "It moves to the project " + note.Project + ", which the repository does not declare. Nothing is synced if that is missing or refuses it.",
			}
		case deploy.Paused:
			finding.Message = fmt.Sprintf("The %s has the annotation %s, so %s makes none of these changes.", in.Entry, note.Annotation, in.Deployer)
			finding.Fix = advice("Take the annotation out.")
		case deploy.WindowClosed:
			rule := "allows a sync only"
			if note.Denies {
				rule = "denies a sync"
			}
			finding.Message = fmt.Sprintf("A sync window of the project %s %s for %s from %q. While it is closed, as it is now, these changes wait.",
				note.Project, rule, note.Duration, note.Schedule)
			finding.Fix = advice("Wait for the window, or edit the project's syncWindows.")
		case deploy.NotPermitted:
			finding = in.notPermitted(note)
		default:
			continue
		}
		findings = append(findings, finding)
	}
	return slices.Concat(findings, each(unconfirmed)(in), each(notReplaceable)(in), each(replacedByForce)(in), each(forcedOnServer)(in))
}

func (in *Input) whyUnsynced(because deploy.UnsyncedBecause) (message, cure string) {
	const waits = ", so this edit waits for the next one."
	byHand := advice("To deploy it now, sync the " + in.Entry + " by hand.")
	switch because {
	case deploy.HookStartsNoSync:
		return "A hook starts no sync" + waits, byHand
	case deploy.HookIsTakenForPruned:
		return "This sync deletes the object that becomes this hook, and may then take the hook for done, so that it runs only in the next sync.",
			advice("Sync once more by hand, or make it a hook of PreSync.")
	case deploy.IgnoredStartsNoSync:
		return "What ignoreDifferences names starts no sync" + waits, byHand
	case deploy.RemovalStartsNoSync:
		return in.Deployer + " does not see that a field is taken out of an object which it has replaced, or applied in another way. That starts no sync" + waits, byHand
	case deploy.NamespaceStartsNoSync:
		return "Without prune, managedNamespaceMetadata starts no sync" + waits, byHand
	case deploy.RemovalIsLost:
		return "It was replaced, or applied on the server, so a client-side apply has no record of it, and leaves what this edit takes out.",
			advice("Take the fields out first, and change how it is applied in a later commit.")
	case deploy.IgnoredIsRespected:
		return "With RespectIgnoreDifferences, no sync writes the edit of what ignoreDifferences names.",
			advice("Make the change in the cluster, or take the field out of ignoreDifferences.")
	}
	return in.Deployer + " is set to pass over its kind, and so does not deploy it.", advice("See resource.exclusions and resource.inclusions in argocd-cm.")
}

func (in *Input) notPermitted(refusal deploy.NotPermitted) plan.Finding {
	finding := plan.Finding{Code: plan.Rejected, Severity: plan.Blocker}
	what, field := "the kind "+refusal.Name, "lists of resources"
	switch refusal.Subject {
	case deploy.MissingProject:
		finding.Message = fmt.Sprintf("There is no project %s, so %s deploys nothing of the %s.", refusal.Project, in.Deployer, in.Entry)
		finding.Fix = advice("Create that AppProject first, or correct spec.project.")
		return finding
	case deploy.SourceRepository:
		what, field = "the repository "+refusal.Name, "sourceRepos"
	case deploy.DestinationNamespace:
		what, field = fmt.Sprintf("the namespace %q of this cluster", refusal.Name), "destinations"
	}
	finding.Message = fmt.Sprintf("The project %s does not permit %s, so %s writes nothing at all.", refusal.Project, what, in.Deployer)
	finding.Fix = advice("Permit it in the " + field + " of the AppProject.")
	var others []string
	for i, object := range refusal.Objects {
		if i == 0 {
			finding.Object = new(diff.Name(object))
		} else {
			others = append(others, diff.Name(object).String())
		}
	}
	if len(others) > 0 {
		finding.Message += " It also refuses " + some(others) + "."
	}
	return finding
}

func unconfirmed(in *Input, o *simulate.Outcome) *plan.Finding {
	awaited, found := deploy.Find[deploy.AwaitsConfirmation](o.Notes)
	if !found || !o.Leaves() {
		return nil
	}
	return &plan.Finding{
		Code: plan.NotApplied, Severity: plan.Warning,
		Message: fmt.Sprintf("It has the sync option %s, so the %s stops before its wave, and all that is left to do waits until someone confirms.", awaited.Option, in.Command),
		Fix:     advice("Once it waits, confirm with `argocd app confirm-deletion " + strings.TrimLeft(in.Release.Name, "-") + "`."),
	}
}

func notReplaceable(in *Input, o *simulate.Outcome) *plan.Finding {
	lost, found := deploy.Find[deploy.CannotBeReplaced](o.Notes)
	if !found || o.Failure != nil {
		return nil
	}
	finding := &plan.Finding{
		Code: plan.ImmutableField, Severity: plan.Blocker,
		Message: "Each sync replaces it, changed or not, and the API server refuses that: it would lose " + lost.Field + ", which the cluster has filled in.",
		Fix:     advice("Give " + in.Settings.Replace + " only to the objects that need it."),
	}
	if !lost.Certain {
		finding.Severity = plan.Warning
		finding.Message += " It passes only if the cluster does not have it with that field."
	}
	return finding
}

// replacedByForce is restarts for an object that holds no data.
func replacedByForce(_ *Input, o *simulate.Outcome) *plan.Finding {
	replaced, _ := simulate.FactOf[simulate.Replaced](o)
	if replaced.Purpose != deploy.ForceReplace || goesWith(o.Object()) != "" {
		return nil
	}
	return &plan.Finding{
		Code: plan.Restarts, Severity: plan.Note,
		Message: "It has the sync options Force=true and Replace=true, so each sync deletes it and makes it anew, changed or not.",
	}
}

func forcedOnServer(in *Input, o *simulate.Outcome) *plan.Finding {
	if _, found := deploy.Find[deploy.ForcedOnServer](o.Notes); !found {
		return nil
	}
	return &plan.Finding{
		Code: plan.Rejected, Severity: plan.Blocker,
		Message: "It has the sync option Force=true, here or in the cluster, and " + in.Deployer + " refuses that for a server-side apply.",
		Fix:     advice("Take Force=true out in both places, or add Replace=true to have each sync make it anew."),
	}
}
