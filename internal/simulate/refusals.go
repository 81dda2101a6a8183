package simulate

import (
	"context"
	"fmt"
	"strings"

	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
)

// unreadable finds an object that Helm fails to get. An uninstall gets none, but the server cannot delete
// what it cannot convert either.
func (*walk) unreadable(_ context.Context, step *Step, _ *effect) *Failure {
	if step.Live.State != Unconvertible {
		return nil
	}
	return refused("the API server cannot read it: " + step.Live.Err.Error())
}

// invalidLabels finds the --labels that no record can carry.
func (w *walk) invalidLabels(_ context.Context, step *Step, _ *effect) *Failure {
	if !step.IsRecord() {
		return nil
	}
	if problems := metavalidation.ValidateLabels(w.Flags.Labels, field.NewPath("--labels")); len(problems) > 0 {
		return refused(problems.ToAggregate().Error())
	}
	return nil
}

// unknownFieldInList finds what only Helm's own validation refuses. Helm leaves that to the server, and
// client-side does not ask it to be strict; but no server knows the kind List, so there Helm checks itself.
func (w *walk) unknownFieldInList(_ context.Context, step *Step, _ *effect) *Failure {
	validatesManifest := step.Managed() && w.RendersChart && !w.Flags.DisableOpenAPIValidation
	validates := step.Part == InHooks || validatesManifest
	inList := step.Desired.Document() != step.Desired
	if !validates || !inList || len(step.UnknownFields) == 0 {
		return nil
	}
	return refused("Helm validates the items of a List itself, and finds an " + strings.Join(step.UnknownFields, ", "))
}

// variableSetTwice finds, also where no dry-run was made, a variable that has one of value and valueFrom in the
// cluster and gets the other from the chart: a merge keeps both.
func (*walk) variableSetTwice(_ context.Context, step *Step, _ *effect) *Failure {
	twice := step.VariablesSetByHand()
	if len(twice) == 0 {
		return nil
	}
	message := fmt.Sprintf("the variable %s of the container %s would have both a value and a valueFrom", twice[0].Name, twice[0].Container)
	return &Failure{Refusal: merge.Refusal{Reason: merge.Immutable, Message: message}}
}

// VariablesSetByHand returns those whose live setting cannot be merged with the chart's.
func (s Step) VariablesSetByHand() []admission.Variable {
	if s.Outcome == nil || len(admission.VariablesSetTwice(s.Desired.Fields())) > 0 {
		return nil
	}
	return admission.VariablesSetTwice(s.Outcome.After)
}
