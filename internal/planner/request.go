package planner

import (
	"time"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/cluster"
	"github.com/helm-diff2/helm-diff2/internal/helm"
)

// Target names a release, and says how to compare.
type Target struct {
	Name, Namespace string
	Cluster         cluster.Settings
	// Timeout bounds each stage of a plan; 0 sets no bound.
	Timeout time.Duration

	Diff                  diff.Options
	IncludeTests, NoHooks bool
}

// DryRun says how much a plan may ask of the cluster.
type DryRun int

// The modes; docs/upgrade.md has the table.
const (
	// DryRunDefault is DryRunServer where the credentials allow, with lookup as in helm-diff.
	DryRunDefault DryRun = iota
	DryRunClient
	DryRunNone
	DryRunServer
)

// Upgrade is one `helm upgrade`.
type Upgrade struct {
	Target
	Source helm.Source
	Values helm.Values
	Render helm.Options

	DryRun DryRun
	// KubeVersion counts only without a cluster. APIVersions add to the cluster's.
	KubeVersion string
	APIVersions []string
	CRDsFrom    []string

	Install, SkipCRDs, IncludeCRDs, DisableValidation bool
	ThreeWay, TakeOwnership                           bool
	// Foretell runs the checks that need dry-run writes in a stored comparison too.
	Foretell bool

	// ServerSide is "true", "false" or "auto".
	ServerSide                   string
	ForceReplace, ForceConflicts bool
	// ForceConflictsIfServerSide is for a setting that holds for many releases, of either method.
	ForceConflictsIfServerSide bool
}
