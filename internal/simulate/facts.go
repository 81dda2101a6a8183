package simulate

import (
	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Facts, and the causes, conditions and excuses within them, are plain data that only a review puts into words. Each type
// stands beside the rule that finds it; those that several rules share are here.
type (
	// Fact is something that is found about an item.
	Fact any
	// Cause is why an action fails. The server's own is a *merge.Refusal.
	Cause any
	// Condition is what may yet let an action pass.
	Condition any
	// Excuse is why the real write may pass although its dry-run did not.
	Excuse any
)

// FactsOf returns those of an outcome that have the type.
func FactsOf[T Fact](o *Outcome) (found []T) {
	for _, fact := range o.Facts {
		if typed, is := fact.(T); is {
			found = append(found, typed)
		}
	}
	return found
}

// FactOf returns the first fact of an outcome that has the type.
func FactOf[T Fact](o *Outcome) (found T, isThere bool) { return deploy.Find[T](o.Facts) }

// Failure is the fact that an action will be refused.
type Failure struct {
	Reason merge.Reason
	Cause  Cause
	// Unless is nil if the failure is certain.
	Unless Condition
	// Deletion says that it is the deletion of the object that is refused.
	Deletion bool
}

// Certain reports whether there is a failure, and nothing can avert it.
func (f *Failure) Certain() bool { return f != nil && f.Unless == nil }

// Ground returns the part of the server that has refused the dry-run, if that is the failure.
func (f *Failure) Ground() merge.Ground {
	if f != nil {
		if refusal, byServer := f.Cause.(*merge.Refusal); byServer {
			return refusal.Ground
		}
	}
	return merge.OtherGround
}

func refused(cause Cause) *Failure { return &Failure{Reason: merge.Rejected, Cause: cause} }

// graver prefers a certain failure, and otherwise the first.
func graver(first, second *Failure) *Failure {
	moreCertain := second.Certain() && !first.Certain()
	if first == nil || moreCertain {
		return second
	}
	return first
}

// Facts about what happens to an item.
type (
	// Excused says that the dry-run was refused, and that the real write will not be.
	Excused struct{ Excuse Excuse }
	// Replaced says that the object is deleted and made anew.
	Replaced struct{ Purpose deploy.Purpose }
	// StoredUnserved says that the deployer will not be able to read the stored manifest, as its kind is gone.
	StoredUnserved struct{}
	// InUse says that a CRD that is to be deleted has objects, or may have.
	InUse struct{}
	// UnknownFields are those that the server, or the deployer before it, drops. Each is in the server's words.
	UnknownFields struct{ Fields []string }
)

// Earlier is a write or a deletion that comes first. It is the Excuse where that changes the server's answer.
type Earlier struct {
	Object  plan.Object
	Deleted bool
}

func earlier(e *effect) Earlier { return Earlier{Object: diff.Name(e.written), Deleted: e.deletes()} }

// OnlyDryRun is the Excuse for a refusal that no real write gets.
type OnlyDryRun struct{}

// The Conditions that hang on the API server's caches, and on what was not known when the objects were rendered.
type (
	// NotYetSeen is that the write is quicker than the server is to take in the object.
	NotYetSeen struct{ Object plan.Object }
	// SeenInTime is that the server is the quicker.
	SeenInTime struct{ Excuse Excuse }
	// Placeholders is that the real values make another object.
	Placeholders struct{}
)

// Gap is the fact that something was left to the server, or could not be read.
type Gap struct {
	Kind GapKind
	// Name is that of the webhook, policy, namespace, kind or address that it is about. HangsOn is what a policy asks for.
	Name, HangsOn string
}

// GapKind says what was not checked.
type GapKind int

// The gaps in what is known of one object.
const (
	WebhookNotAsked GapKind = iota
	WebhookNotAskedAboutDeletion
	MutatingPolicyNotApplied
	AdmissionRulesUnlisted
	PolicyNotEvaluated
	OwnPolicyNotEvaluated
	SchemaUnusable
	CRDUnreadable
	ExtensionServerNotAsked
	StorageClassUnreadable
	NamespaceUnreadable
	PodQuotasUnlisted
	ReferenceUnreadable
)

// The gaps in what is known of a release as a whole.
const (
	ServicesUnlisted GapKind = iota + ReferenceUnreadable + 1
	QuotasUnlisted
	NamespaceMustBeCreated
	SkippedUnrendered
)

// AboutRelease reports whether the gap is not about the object on which it was found.
func (g Gap) AboutRelease() bool { return g.Kind >= ServicesUnlisted }
