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

func immutableField(in *Input, o *simulate.Outcome) *plan.Finding {
	if !fails(o, merge.Immutable) {
		return nil
	}
	lead := "The API server will refuse the update"
	cure := fix(advice("Undo that change in the chart, or delete the object so that "+in.Writer+" creates it anew."), in.kubectlOn(o, "delete"))
	switch byHand, found := simulate.FactOf[simulate.VariablesSetByHand](o); {
	case found:
		cure = advice("The cluster has the variable in another form than the chart. Take it out there, and then " + in.Verb + " at once.")
		for _, variable := range byHand.Variables {
			cure = fix(cure, in.kubectl(o.Desired.Namespace, "set", "env", kubectlName(o.Desired), "--containers="+variable.Container, "--", variable.Name+"-"))
		}
	case o.Desired.Kind == "StatefulSet":
		cure = fix(append([]string{cure + " --cascade=orphan"}, in.growClaims(o)...)...)
		if fields := frozenFields(o); len(fields) > 0 && o.Failure.Ground() == merge.FrozenSpec {
			lead += " of " + some(fields)
		}
	case goesWith(o.Desired) != "":
		cure = fix(advice("Deleting it DELETES ITS DATA. Back that up first."), cure)
	}
	return in.failure(plan.ImmutableField, o, lead, cure)
}

// frozenFields names what the server's message for a StatefulSet does not.
func frozenFields(o *simulate.Outcome) []string {
	before, after := o.Sides()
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
func (in *Input) growClaims(o *simulate.Outcome) []string {
	before, after := o.Sides()
	var commands []string
	for _, claim := range simulate.FactsOf[simulate.Claim](o) {
		if size := claimSize(after, claim.Template); size.Cmp(claimSize(before, claim.Template)) > 0 {
			patch := fmt.Sprintf(`{"spec":{"resources":{"requests":{"storage":%q}}}}`, &size)
			commands = append(commands, in.kubectl(o.Desired.Namespace, "patch", "persistentvolumeclaim/"+claim.Name, "-p", patch))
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
