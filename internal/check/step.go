package check

import (
	"cmp"
	"reflect"

	"github.com/helm-diff2/helm-diff2/internal/cluster"
	"github.com/helm-diff2/helm-diff2/internal/crd"
	"github.com/helm-diff2/helm-diff2/internal/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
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

// Step is one object on its way through the operation.
type Step struct {
	// Stored is nil for an object that is new to the release, and Desired for one that leaves it.
	Stored, Desired *manifest.Object
	// InCRDs marks an object of a chart's crds/. Like a hook, it belongs to no release.
	InCRDs bool
	// Events holds the events of this operation at which a hook runs.
	Events []string
	// Repeat marks a second object of the same identity.
	Repeat bool

	// Serving is about Desired, and Definition is the CRD that will serve it or serve it anew.
	Serving    Serving
	Definition *crd.Definition
	// StoredUnserved says that Helm will not be able to read Stored.
	StoredUnserved bool
	At             cluster.Address

	// Read says that the cluster was asked for Live, so that nil means absent. Unless the step was
	// merged, Live may be metadata alone.
	Read bool
	Live map[string]any
	// Forbidden is the reason why Live could not be read.
	Forbidden error
	// Vacated says that Live is nil only because an earlier release of the batch deletes it.
	Vacated bool
	// Outcome is nil unless the step was merged.
	Outcome *merge.Outcome

	// Stays says why an object that leaves the release is not deleted; it is empty if it is.
	Stays string
	// InUse says that a CRD that is to be deleted has objects, or may have.
	InUse bool
	// Outdated says that a file of crds/ differs from the live definition.
	Outdated bool
}

// Object returns the desired object, or else the stored one.
func (s *Step) Object() *manifest.Object { return cmp.Or(s.Desired, s.Stored) }

// Managed reports whether the object is part of the release's manifest, and so carries its marks.
func (s *Step) Managed() bool { return !s.InCRDs && s.Object().Hook == nil }

// New reports whether Helm checks who owns the object. To that check, another apiVersion is another object.
func (s *Step) New() bool {
	return s.Managed() && s.Desired != nil && (s.Stored == nil || s.Stored.APIVersion != s.Desired.APIVersion)
}

// Leaves reports whether the object leaves the release's manifest and is, as far as is known, still there.
func (s *Step) Leaves() bool {
	return s.Desired == nil && !s.Repeat && (s.Live != nil || !s.Read)
}

// Deleted reports whether Helm deletes the object.
func (s *Step) Deleted() bool { return s.Leaves() && s.Managed() && s.Stays == "" }

// sides returns the object before and after: live if it was merged, else as the manifests have it.
func (s *Step) sides() (before, after map[string]any) {
	if s.Outcome != nil {
		return s.Outcome.Live, s.Outcome.After
	}
	if s.Stored == nil || s.Desired == nil || s.Stored.Text == s.Desired.Text {
		return nil, nil
	}
	return s.Stored.Fields(), s.Desired.Fields()
}

// writes reports whether the step creates or changes its object.
func (s *Step) writes() bool {
	return s.Outcome != nil && !reflect.DeepEqual(merge.Tidy(s.Outcome.Live), merge.Tidy(s.Outcome.After))
}
