package check

import (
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
	// Excess waits for the number of bytes by which the new record would pass the store's limit.
	Excess func() (int, error)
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

// Adopts reports whether Helm takes the live object into the release.
func (f *Facts) Adopts(s *Step) bool {
	return s.New() && s.Live != nil && (f.Release.Owns(s.Live) || f.Flags.TakeOwnership)
}
