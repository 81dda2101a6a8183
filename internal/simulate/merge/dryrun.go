package merge

import (
	"context"
	"errors"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
)

// dryRun returns a *Refusal if the server says no to the object, and any other error as it is.
func (m Merger) dryRun(ctx context.Context, in Input, write cluster.Write) (map[string]any, []string, error) {
	write.Manager = in.Manager
	after, warnings, err := m.Client.DryRun(ctx, in.At, write)
	if worthRetrying(err) {
		after, warnings, err = m.Client.DryRun(ctx, in.At, write)
	}
	if err == nil {
		return after, warnings, nil
	}
	err = classify(err, in)
	if apierrors.IsInternalError(err) && write.PatchType == types.StrategicMergePatchType {
		// The server calls a patch that contradicts itself its own fault. The same library tells here whose it is.
		if _, unusable := m.Method.Patched(in); unusable != nil {
			err = unusable
		}
	}
	refusal, _ := errors.AsType[*Refusal](err)
	invalidUpdate := in.Live != nil && failsValidation(refusal)
	if invalidUpdate && m.validAsNew(ctx, in) {
		refusal.Reason = Immutable
	}
	return nil, nil, err
}

// worthRetrying reports whether the server may answer otherwise next time. A passing fault must not
// become a blocker, and Helm too tries again when quota updates collide.
func worthRetrying(err error) bool {
	failure, isStatus := errors.AsType[*apierrors.StatusError](err)
	if !isStatus {
		return false
	}
	final := failure.Status().Code == http.StatusUnprocessableEntity || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err)
	return !final
}

// failsValidation reports whether the refusal comes from the kind's own rules, and not from admission.
func failsValidation(refusal *Refusal) bool {
	if !refusal.is(Rejected) {
		return false
	}
	return mentions(refusal.Message, " is invalid") && !refusal.ByAdmission()
}

// validAsNew reports whether only the live object stands in the way of creating the desired one.
func (m Merger) validAsNew(ctx context.Context, in Input) bool {
	created, err := m.createAnew(ctx, in)
	return err == nil && created.Refusal.is(Exists)
}

// createAnew asks about the desired object as if the live one were gone.
func (m Merger) createAnew(ctx context.Context, in Input) (Outcome, error) {
	var outcome Outcome
	if m.Where == Local {
		return outcome, nil
	}
	write := cluster.Write{Method: http.MethodPost, Body: encode(withVersion(in.Desired, "")), Strict: m.Method.ServerSide}
	_, _, err := m.dryRun(ctx, Input{At: in.At, Desired: in.Desired, Manager: in.Manager}, write)
	if errors.As(err, &outcome.Refusal) && !m.lacksRequiredRight(outcome.Refusal) {
		err = nil
	}
	return outcome, err
}
