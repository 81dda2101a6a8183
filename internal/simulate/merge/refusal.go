package merge

import (
	"errors"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	Ground  Ground
	Details
}

func (r *Refusal) Error() string { return r.Message }

// Certain reports whether the real write would be refused too, were it sent now.
func (r *Refusal) Certain() bool { return r.Reason != NotAllowed && r.Reason != DryRunOnly }

// is reports whether there is a refusal, and for this reason.
func (r *Refusal) is(reason Reason) bool { return r != nil && r.Reason == reason }

var errMoved = errors.New("the object keeps changing while it is being checked; try again")

// classify returns a *Refusal if the error is the server's no to the object, errMoved if the object is
// no longer the one that was read, and any other error as it is.
func classify(err error, in Input) error {
	failure, isStatus := errors.AsType[*apierrors.StatusError](err)
	if !isStatus {
		return err
	}
	status := failure.Status()
	refusal := Refuse(Rejected, status.Message)
	switch {
	case apierrors.IsUnexpectedServerError(err):
		// The reply is a proxy's, not the API server's.
		if status.Code != http.StatusForbidden {
			return err
		}
		refusal.Reason = NotAllowed
	case refusal.ByAdmission():
		if deniesDryRuns(status.Message) {
			refusal.Reason = DryRunOnly
		}
	case apierrors.HasStatusCause(err, metav1.CauseTypeFieldManagerConflict):
		refusal.Reason = Conflict
	case apierrors.IsAlreadyExists(err):
		refusal.Reason = Exists
	case status.Code == http.StatusConflict:
		return errMoved
	case lacksNamespace(status, in):
		refusal.Reason = NoNamespace
	case deletedSinceRead(status, in):
		return errMoved
	case status.Code == http.StatusForbidden:
		if status.Details == nil || mentions(status.Message, "cannot create resource", "cannot patch resource", "cannot update resource") {
			refusal.Reason = NotAllowed
		}
	case status.Code == http.StatusUnprocessableEntity:
		if in.Live != nil && mentions(status.Message, "immutable", "may not change", "cannot change", "updates to statefulset spec") {
			refusal.Reason = Immutable
		}
	case !blamesObject(status):
		return err
	}
	return refusal
}

// deniesDryRuns reports whether admission objects to the dry-run, and not to the object. Only the words
// after "denied" count, as a webhook's own name may hold any.
func deniesDryRuns(message string) bool {
	_, verdict, _ := strings.Cut(message, "denied")
	return mentions(message, "does not support dry run") || mentions(verdict, "dry run", "dry-run", "dryrun")
}

func lacksNamespace(status metav1.Status, in Input) bool {
	return in.At.Namespaced && notFound(status).Kind == "namespaces"
}

func deletedSinceRead(status metav1.Status, in Input) bool {
	absent := notFound(status)
	isTheObject := absent.Kind == in.At.Resource.Resource && absent.Name == in.At.Name
	return in.Live != nil && isTheObject
}

// notFound returns what the status says is not there. Its Kind is the name of a resource.
func notFound(status metav1.Status) metav1.StatusDetails {
	if status.Code != http.StatusNotFound || status.Details == nil {
		return metav1.StatusDetails{}
	}
	return *status.Details
}

// blamesObject reports whether the fault lies in what was sent, and not in the server or the credentials.
func blamesObject(status metav1.Status) bool {
	switch status.Code {
	case http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusRequestEntityTooLarge, http.StatusUnsupportedMediaType:
		return true
	case http.StatusInternalServerError:
		// The server reports these as its own failures, an apply that does not fit the schema among them.
		return mentions(status.Message, "failed to create typed patch object", "failed to convert new object", "illegal base64",
			"cannot unmarshal", "quantities must match", "request is too large", "duplicate nodePort")
	}
	return false
}
