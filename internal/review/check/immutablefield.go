package check

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

func immutableField(in *Input, step *simulate.Step) *plan.Finding {
	if !fails(step, merge.Immutable) {
		return nil
	}
	lead := "The API server will refuse the update"
	cure := fix(advice("Undo that change in the chart, or delete the object so that "+in.deployer()+" creates it anew."), in.kubectlOn(step, "delete"))
	switch variables := step.VariablesSetByHand(); {
	case len(variables) > 0:
		cure = advice("The cluster has the variable in another form than the chart. Take it out there, and then " + in.Operation.Verb() + " at once.")
		for _, variable := range variables {
			cure = fix(cure, in.kubectl(step.Desired.Namespace, "set", "env", kubectlName(step.Desired), "--containers="+variable.Container, "--", variable.Name+"-"))
		}
	case step.Desired.Kind == "StatefulSet":
		cure = fix(append([]string{cure + " --cascade=orphan"}, in.growClaims(step)...)...)
		if fields := frozenFields(step); len(fields) > 0 && step.Failure.Mentions("updates to statefulset spec") {
			lead += " of " + some(fields)
		}
	case goesWith(step.Desired) != "":
		cure = fix(advice("Deleting it DELETES ITS DATA. Back that up first."), cure)
	}
	return in.failure(plan.ImmutableField, step, lead, cure)
}

// frozenFields names what the server's message for a StatefulSet does not.
func frozenFields(step *simulate.Step) []string {
	before, after := step.Sides()
	var fields []string
	for _, difference := range fieldpath.Compare(merge.Canonical(before), merge.Canonical(after)) {
		path := difference.Path
		inSpec := len(path) > 1 && path[0].Key == "spec"
		if inSpec && difference.After != nil && slices.Contains([]string{"selector", "serviceName", "podManagementPolicy", "volumeClaimTemplates"}, path[1].Key) {
			fields = append(fields, path.String())
		}
	}
	return fields
}

// growClaims returns the commands for the claims whose template asks for more: a new StatefulSet takes over
// those that exist as they are.
func (in *Input) growClaims(step *simulate.Step) []string {
	before, after := step.Sides()
	var commands []string
	for _, claim := range step.Claims {
		if size := claimSize(after, claim.Template); size.Cmp(claimSize(before, claim.Template)) > 0 {
			patch := fmt.Sprintf(`{"spec":{"resources":{"requests":{"storage":%q}}}}`, &size)
			commands = append(commands, in.kubectl(step.Desired.Namespace, "patch", "persistentvolumeclaim/"+claim.Name, "-p", patch))
		}
	}
	if len(commands) == 0 {
		return nil
	}
	return append([]string{advice("Its claims keep their size until they are patched, which their StorageClass must allow.")}, commands...)
}

// claimSize is zero for a template that is not there.
func claimSize(set map[string]any, name string) (size resource.Quantity) {
	for _, template := range fieldpath.Get[[]any](set, "spec", "volumeClaimTemplates") {
		if fieldpath.Get[string](template, "metadata", "name") == name {
			size, _ = resource.ParseQuantity(fmt.Sprint(fieldpath.Get[any](template, "spec", "resources", "requests", "storage")))
		}
	}
	return size
}
