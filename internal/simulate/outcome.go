package simulate

import (
	"cmp"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Serving says whether the cluster will know an object's kind when the deployer looks it up.
type Serving int

// The answers.
const (
	// Served is also the answer where nothing speaks against it.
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
	// Assumed objects are taken to be as the old side has them, as there is no cluster to ask.
	Assumed
	// Forbidden objects may not be read with these credentials.
	Forbidden
	// Unconvertible objects cannot be read by anyone, as the webhook that converts their kind fails.
	Unconvertible
	// DeletedEarlier objects are there now, and an earlier release of the batch deletes them.
	DeletedEarlier
)

// Live is an object as the deployer will find it when it starts.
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

// Known reports whether it is known to be one or the other.
func (l Live) Known() bool { return l.Exists() || l.Gone() }

// Outcome is what becomes of one item of a script.
type Outcome struct {
	// Item's Kept takes in what the cluster adds to the deployer's reasons.
	deploy.Item
	// Write is how the script writes it, and Delete how it deletes it with its release or out of it. Either may be nil.
	Write  *deploy.Write
	Delete *deploy.Delete

	At cluster.Address
	// Serving is about Desired, and Definition is the CRD that will serve it or serve it anew.
	Serving    Serving
	Definition *crd.Definition
	Live       Live
	// Merged is the write tried alone, on the live object. It is nil where only the manifests are compared.
	Merged *merge.Outcome
	// Written says that the write is sent, and Adopted that it takes a live object into the release.
	Written, Adopted bool

	// Failure is the gravest that its actions meet, and Facts all else that was found.
	Failure *Failure
	Facts   []Fact
}

// Leaves reports whether the object leaves the release and is, as far as is known, still there.
func (o Outcome) Leaves() bool { return o.Desired == nil && !o.Repeat && !o.Live.Gone() }

// Deleted reports whether the object leaves the manifest, and is deleted for that.
func (o Outcome) Deleted() bool { return o.Leaves() && o.Managed() && !o.Kept.Stays() }

// DryRunForbidden reports whether these credentials were not allowed to try the write.
func (o Outcome) DryRunForbidden() bool {
	return o.Merged != nil && o.Merged.Refusal != nil && o.Merged.Refusal.Reason == merge.NotAllowed
}

// OnlyMetadataChanges reports whether the manifests alone are compared, and differ in nothing else. It decodes neither.
func (o Outcome) OnlyMetadataChanges() bool {
	return o.Merged == nil && sameButForMetadata(o.Stored, o.Desired)
}

// Sides returns an object that is updated, before and after: live if it was merged, else as the manifests
// have it. Both are nil if the manifests are the same.
func (o Outcome) Sides() (before, after map[string]any) {
	if o.Merged != nil {
		return o.Merged.Live, o.Merged.After
	}
	if o.Stored == nil || o.Desired == nil || o.SameText() {
		return nil, nil
	}
	return o.Stored.Fields(), o.Desired.Fields()
}

// before returns the object as it is when the script starts, from the cluster if it was read whole. It is nil if there is none.
func (o Outcome) before() *manifest.Object {
	switch {
	case o.Live.Gone():
		return nil
	case o.Live.Whole:
		return o.Object().With(o.Live.Object, "")
	case o.Live.Exists():
		return cmp.Or(o.Stored, o.Desired)
	}
	return o.Stored
}

// after returns the object as its write leaves it.
func (o Outcome) after() *manifest.Object {
	if o.Merged != nil {
		return o.Desired.With(o.Merged.After, "")
	}
	return o.Desired
}
