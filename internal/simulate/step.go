package simulate

import (
	"cmp"
	"sync"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Part says where an object stands in a release. Only those of the manifest belong to it.
type Part int

// The parts.
const (
	InManifest Part = iota
	InHooks
	InCRDs
	// InHousekeeping is the release's namespace or its record.
	InHousekeeping
)

// Serving says whether the cluster will know an object's kind when Helm reads it.
type Serving int

// The answers.
const (
	// Served is also the answer when no cluster was asked.
	Served Serving = iota
	// Pending kinds get their CRD in time, and Late ones do not.
	Pending
	Late
	// Unknown kinds have no CRD anywhere.
	Unknown
)

// State is what is known of an object in the cluster.
type State int

// The states.
const (
	// Unread objects were not asked for.
	Unread State = iota
	Present
	Absent
	// Forbidden objects may not be read with these credentials.
	Forbidden
	// Unconvertible objects cannot be read by anyone, as the webhook that converts their kind fails.
	Unconvertible
	// DeletedEarlier objects are there now, and an earlier release of the batch deletes them.
	DeletedEarlier
)

// Live is an object as Helm will find it when the operation starts.
type Live struct {
	State State
	// Object is set if it is Present. Unless Whole is set, it is metadata alone.
	Object map[string]any
	Whole  bool
	// Err says why it is Forbidden or Unconvertible.
	Err error
}

// Exists reports whether the object is known to be there.
func (l Live) Exists() bool { return l.State == Present }

// Gone reports whether the object is known not to be there.
func (l Live) Gone() bool { return l.State == Absent || l.State == DeletedEarlier }

// Known reports whether the cluster has said one or the other.
func (l Live) Known() bool { return l.Exists() || l.Gone() }

// Failure is a write that will be refused.
type Failure struct {
	merge.Refusal
	// Unless says what may yet let the write pass. It is empty if the failure is certain.
	Unless string
	// Quota is set if writes together pass one.
	Quota *QuotaNeed
	// Deletion says that it is the deletion of the object that is refused.
	Deletion bool
	// Assumed says that the cluster was not asked for the object, and that the stored one has stood for it.
	Assumed bool
}

// Certain reports whether there is a failure, and nothing can avert it.
func (f *Failure) Certain() bool { return f != nil && f.Unless == "" }

// Step is one object on its way through the operation.
type Step struct {
	// Stored is nil for an object that is new to the release, and Desired for one that leaves it.
	Stored, Desired *manifest.Object
	Part            Part
	// Events holds the events of this operation at which a hook runs.
	Events []string
	// Repeat marks a second object of the same identity.
	Repeat bool

	At cluster.Address
	// Serving is about Desired, and Definition is the CRD that will serve it or serve it anew.
	Serving    Serving
	Definition *crd.Definition
	// StoredUnserved says that Helm will not be able to read Stored.
	StoredUnserved bool

	Live Live
	// Outcome is the write tried alone, on the cluster as it is now. It is nil unless the step was merged.
	Outcome *merge.Outcome
	// Adopted says that Helm takes the live object into the release.
	Adopted bool
	// Stays says why an object that leaves the release is not deleted; it is empty if it is.
	Stays string
	// Folder compares a file of crds/ that Helm will not apply with the cluster.
	Folder FolderState
	// InUse says that a CRD that is to be deleted has objects, or may have.
	InUse bool

	// Failure is what the write meets in its turn. Unchecked says why a refused dry-run is no failure.
	Failure   *Failure
	Unchecked string
	// CreatedBy is the release of the batch that creates the object first.
	CreatedBy merge.Release
	// Collides says that what is in the way is an earlier write of this same operation.
	Collides bool
	// Replaces says that a hook's delete policy deletes an object that was there before it.
	Replaces bool
	// JobMayWrite names a hook Job that runs first and has the right to write the CRD in question.
	JobMayWrite string
	// Claims are those of a StatefulSet, where they matter.
	Claims []Claim

	// Gaps says what a write or a deletion will meet that only the server could have told.
	Gaps []string
	// Warnings are those of the cluster's policies, where the server has not given them. OwnVerdicts are those of --policy.
	Warnings    []string
	OwnVerdicts []admission.Verdict
	// UnknownFields are those that the server will drop.
	UnknownFields []string
	// PodsRefused says why the pods that it makes will be, and Lacking what they will not find.
	PodsRefused string
	Lacking     []Lack

	alone judgement
	// abridge is set for a CRD.
	abridge func() (stored, desired *manifest.Object)
}

// Object returns the desired object, or else the stored one.
func (s Step) Object() *manifest.Object { return cmp.Or(s.Desired, s.Stored) }

// Managed reports whether the object is part of the release's manifest, and so carries its marks.
func (s Step) Managed() bool { return s.Part == InManifest }

// New reports whether the object is new to the manifest. To Helm's check of ownership, another apiVersion
// is another object.
func (s Step) New() bool {
	if !s.Managed() || s.Desired == nil {
		return false
	}
	return s.Stored == nil || s.Stored.APIVersion != s.Desired.APIVersion
}

// Leaves reports whether the object leaves the release and is, as far as is known, still there.
func (s Step) Leaves() bool { return s.Desired == nil && !s.Repeat && !s.Live.Gone() }

// Deleted reports whether Helm deletes the object.
func (s Step) Deleted() bool { return s.Leaves() && s.Managed() && s.Stays == "" }

func (s Step) sameText() bool {
	return s.Stored != nil && s.Desired != nil && s.Stored.Text == s.Desired.Text
}

// OnlyMetadataChanges reports whether the manifests alone are compared, and differ in nothing else. It decodes neither.
func (s Step) OnlyMetadataChanges() bool {
	return s.Outcome == nil && sameButForMetadata(s.Stored, s.Desired)
}

// Sides returns an object that is updated, before and after: live if it was merged, else as the manifests
// have it. Both are nil if the manifests are the same.
func (s Step) Sides() (before, after map[string]any) {
	if s.Outcome != nil {
		return s.Outcome.Live, s.Outcome.After
	}
	if s.Stored == nil || s.Desired == nil || s.sameText() {
		return nil, nil
	}
	return s.Stored.Fields(), s.Desired.Fields()
}

// Abridged returns the step with as little of a CRD's schemas as shows what changes in them. Merged steps stay whole.
func (s Step) Abridged() Step {
	if s.abridge != nil && s.Outcome == nil {
		stored, desired := s.abridge()
		if s.Desired = desired; s.Stored != nil {
			s.Stored = stored
		}
	}
	return s
}

func abridgeOnce(s Step) func() (stored, desired *manifest.Object) {
	if s.Desired == nil || !crd.Is(s.Desired) {
		return nil
	}
	// A new definition is held against itself, as no rule looks into one schema alone.
	before, after := cmp.Or(s.Stored, s.Desired), s.Desired
	return sync.OnceValues(func() (_, _ *manifest.Object) { return crd.Abridged(before, after) })
}

// Before returns the object as it is when the operation starts, from the cluster if it was read whole. It
// is nil if there is none.
func (s Step) Before() *manifest.Object {
	switch {
	case s.Live.Gone():
		return nil
	case s.Live.Whole:
		return s.Object().With(s.Live.Object, "")
	case s.Live.Exists():
		return cmp.Or(s.Stored, s.Desired)
	}
	return s.Stored
}

// after returns the object as its write leaves it.
func (s Step) after() *manifest.Object {
	if s.Outcome != nil {
		return s.Desired.With(s.Outcome.After, "")
	}
	return s.Desired
}
