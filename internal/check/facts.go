package check

import (
	"cmp"

	"github.com/helm-diff2/helm-diff2/internal/cluster"
	"github.com/helm-diff2/helm-diff2/internal/crd"
	"github.com/helm-diff2/helm-diff2/internal/helm"
	"github.com/helm-diff2/helm-diff2/internal/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/merge"
	"github.com/helm-diff2/helm-diff2/internal/secrets"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Facts is all that is known of one operation on one release. A command fills in what it knows.
type Facts struct {
	Release   merge.Release
	Operation plan.Operation
	// KubeContext is set if the user named one, so that fixes name it too.
	KubeContext string
	Helm        helm.Version
	Source      helm.Source
	Method      merge.Method
	Flags       Flags
	// Secrets are kept out of whatever a finding quotes.
	Secrets *secrets.Set

	History store.History
	// StoreResource holds the release records, as kubectl names it; it is empty for SQL.
	StoreResource string
	// Rendered is nil unless a chart was rendered for an install or an upgrade.
	Rendered *helm.Rendered
	// Excess is the number of bytes by which the new record would pass the store's limit.
	Excess int
	// Unstable holds the objects that differed between two renders.
	Unstable []plan.Object
	// Quotas are the ResourceQuotas of the namespaces in which objects are created.
	Quotas []map[string]any
	// QuotasUnread are the namespaces whose quotas these credentials may not list.
	QuotasUnread []string
	// Earlier tells what the releases that come before this one in a batch will have done.
	Earlier Earlier
	// Unchecked says what could not be checked for the release as a whole.
	Unchecked []Unchecked

	// Steps are in the order in which Helm takes them.
	Steps []*Step
}

// Flags are the user's choices that bear on findings.
type Flags struct {
	Install, ThreeWay, TakeOwnership, DisableValidation, ResetValues, SkipCRDs bool
	// HideValues keeps all values out of the server's messages, as any field may be masked.
	HideValues bool
}

// Earlier maps objects to the release of the batch that creates or deletes them.
type Earlier struct {
	Creates, Deletes map[manifest.ID]merge.Release
	// Namespaces are those of the earlier releases themselves.
	Namespaces []string
}

// Unchecked is a check that could not run.
type Unchecked struct{ Message, Fix string }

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

// Adopts reports whether Helm takes the live object into the release.
func (f *Facts) Adopts(s *Step) bool {
	return s.New() && s.Live != nil && (f.Release.Owns(s.Live) || f.Flags.TakeOwnership)
}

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
