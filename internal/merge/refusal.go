package merge

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-diff2/helm-diff2/internal/cluster"
)

// Reason sorts refusals by what a user can do about them.
type Reason int

// The reasons.
const (
	// Rejected is validation, admission or quota.
	Rejected Reason = iota
	// Immutable is an update to an object that would be fine as a new one.
	Immutable
	// Conflict is a field that another manager owns.
	Conflict
	// Exists is a create whose name is taken.
	Exists
	// NoNamespace is a create in a namespace that does not exist.
	NoNamespace
	// NotAllowed says that these credentials may not write; those that deploy may be others.
	NotAllowed
	// DryRunOnly says that the real write may well pass.
	DryRunOnly
)

// Refusal is the server's no to a write, or Helm's own.
type Refusal struct {
	Reason Reason
	// Message may quote any part of the object.
	Message string
}

func (r *Refusal) Error() string { return r.Message }

// Certain reports whether the real write would be refused too, were it sent now.
func (r *Refusal) Certain() bool { return r.Reason != NotAllowed && r.Reason != DryRunOnly }

// Mentions reports whether the message holds any of the phrases, in any case. The server gives
// admission plugins and its authorizer one status code, so only their words tell them apart.
func (r *Refusal) Mentions(phrases ...string) bool {
	message := strings.ToLower(r.Message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, strings.ToLower(phrase)) })
}

var errMoved = errors.New("the object keeps changing while it is being checked; try again")

// dryRun returns a *Refusal if the server says no to the object, and any other error as it is.
func (m Merger) dryRun(ctx context.Context, in Input, write cluster.Write) (map[string]any, []string, error) {
	after, warnings, err := m.Client.DryRun(ctx, in.At, write)
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && status.Status().Code != http.StatusUnprocessableEntity && !apierrors.IsAlreadyExists(err) && !apierrors.IsNotFound(err) {
		// A passing fault must not become a blocker, and Helm too tries again when quota updates collide.
		after, warnings, err = m.Client.DryRun(ctx, in.At, write)
	}
	if err == nil {
		return after, warnings, nil
	}
	err = classify(err, in)
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Reason == Rejected && in.Live != nil && !refusal.Mentions("admission webhook", "ValidatingAdmissionPolicy") {
		if created, err := m.createAnew(ctx, in); err == nil && created.Refusal != nil && created.Refusal.Reason == Exists && refusal.Mentions(" is invalid") {
			refusal.Reason = Immutable
		}
	}
	return nil, nil, err
}

// createAnew asks about the desired object as if the live one were gone.
func (m Merger) createAnew(ctx context.Context, in Input) (Outcome, error) {
	var outcome Outcome
	if m.Where == Local {
		return outcome, nil
	}
	write := cluster.Write{Method: http.MethodPost, Body: encode(withVersion(in.Desired, "")), Strict: m.Method.ServerSide}
	_, _, err := m.dryRun(ctx, Input{At: in.At, Desired: in.Desired}, write)
	if errors.As(err, &outcome.Refusal) && (outcome.Refusal.Reason != NotAllowed || m.Where != Server) {
		err = nil
	}
	return outcome, err
}

func classify(err error, in Input) error {
	failure, isStatus := errors.AsType[*apierrors.StatusError](err)
	if !isStatus {
		return err
	}
	status := failure.Status()
	refusal := &Refusal{Reason: Rejected, Message: status.Message}
	switch code := status.Code; {
	case apierrors.IsUnexpectedServerError(err):
		// The reply is a proxy's, not the API server's.
		if refusal.Reason = NotAllowed; code != http.StatusForbidden {
			return err
		}
	case refusal.Mentions("admission webhook", "failed calling webhook", "ValidatingAdmissionPolicy"):
		if _, verdict, _ := strings.Cut(status.Message, "denied"); refusal.Mentions("does not support dry run") ||
			(&Refusal{Message: verdict}).Mentions("dry run", "dry-run", "dryrun") {
			refusal.Reason = DryRunOnly
		}
	case apierrors.HasStatusCause(err, metav1.CauseTypeFieldManagerConflict):
		refusal.Reason = Conflict
	case apierrors.IsAlreadyExists(err):
		refusal.Reason = Exists
	case code == http.StatusConflict:
		return errMoved
	case code == http.StatusNotFound && status.Details != nil && status.Details.Kind == "namespaces" && in.At.Namespaced:
		refusal.Reason = NoNamespace
	case code == http.StatusNotFound && in.Live != nil && status.Details != nil && status.Details.Name == in.At.Name && status.Details.Kind == in.At.Resource.Resource:
		return errMoved
	case code == http.StatusForbidden:
		if status.Details == nil || refusal.Mentions("cannot create resource", "cannot patch resource", "cannot update resource") {
			refusal.Reason = NotAllowed
		}
	case code == http.StatusUnprocessableEntity:
		if in.Live != nil && refusal.Mentions("immutable", "may not change", "cannot change", "updates to statefulset spec") {
			refusal.Reason = Immutable
		}
	case code == http.StatusInternalServerError:
		// Server-side apply reports an object that does not fit the schema as its own failure.
		if !refusal.Mentions("failed to create typed patch object", "failed to convert new object", "illegal base64", "cannot unmarshal", "quantities must match", "request is too large") {
			return err
		}
	case code != http.StatusBadRequest && code != http.StatusNotFound && code != http.StatusRequestEntityTooLarge &&
		code != http.StatusUnsupportedMediaType && code != http.StatusMethodNotAllowed:
		return err
	}
	return refusal
}
