package source

import (
	"cmp"
	"regexp"
	"time"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/load"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/gate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Target names a release, and says where it is and how to compare it.
type Target struct {
	Name, Namespace string
	// StorageNamespace holds the records of a release of Helm's command line, if its own does not.
	StorageNamespace string
	// Revision is the one to compare with in the place of the deployed one, or 0.
	Revision int
	// Environment is the helmfile's, if one was named.
	Environment string
	// DeclaredBy is the object of Flux or Argo CD that declares it, if one does.
	DeclaredBy   *plan.Object
	Cluster      cluster.Settings
	Repositories helm.Settings
	// Dir is the absolute path of the folder in which Helm would run, or empty for the working folder.
	Dir string
	// Timeout bounds each stage of a plan; 0 sets no bound.
	Timeout time.Duration

	Diff         diff.Options
	IncludeTests bool
	// Explain says that the report tells why the release changes, which may take further renders.
	Explain bool
	// Rules are passed on to the report of a batch.
	Rules Rules
}

// Release returns its namespace and name.
func (t Target) Release() merge.Release { return merge.Release{Namespace: t.Namespace, Name: t.Name} }

// Helm returns the Helm of this version as it would run for the target.
func (t Target) Helm(version helm.Version) load.Helm {
	return load.Helm{Version: version, Dir: t.Dir, Repositories: t.Repositories, Variables: append(t.Cluster.Variables(), "HELM_NAMESPACE="+t.Namespace)}
}

// ID is what a unit is known by on both sides of a pull request.
type ID struct {
	environment, context string
	object               plan.Object
}

// ID tells releases apart as Helm does, or by the objects that declare them, in whichever version of their API.
func (t Target) ID() ID {
	object := *cmp.Or(t.DeclaredBy, &plan.Object{Namespace: t.Namespace, Name: t.Name})
	object.APIVersion = ""
	return ID{environment: t.Environment, context: t.Cluster.Context, object: object}
}

// Rules say how one unit of a batch is shown and judged, beside the flags of the batch.
type Rules struct {
	// Saved go into its plan.
	Saved plan.Rules
	// Suppress and SuppressLines are applied to its plan before any format sees that.
	Suppress      []string
	SuppressLines []*regexp.Regexp
	// MaskSecrets is nil where the word of the batch holds.
	MaskSecrets *bool
	Allowed     gate.Allowed
	// BasePolicies are the paths of --policy at the base, where the pull request edits what they hold.
	BasePolicies []string
	// Debug asks for a note on each of Hiding, the user's ignore and mask rules, that matches nothing.
	Debug  bool
	Hiding []diff.Rule
	// Unheeded names those of its flags that count only when they are given to the batch.
	Unheeded []string
}

// Unit is what is deployed as one: a Helm release, or the objects of one sync.
type Unit struct {
	Target
	Deployer deploy.Deployer
	Flags    deploy.Flags
	Input    load.Input
	// Absent says that it is to be removed if it is there.
	Absent bool
	// Alone says that it is tried in a cluster of its own, so that no other unit bears on it.
	Alone bool
	// Needs holds the positions, in its list, of the units that are deployed before this one.
	Needs []int
	// ClusterHint is added to an error of its cluster, where the source has chosen that and not the user.
	ClusterHint string

	Listed
}

// Listed is what counts of a unit only under --base.
type Listed struct {
	// Fingerprint stands for all that the unit is made from, beside the flags and files that its Input names. It
	// holds no path of a checkout. A unit without one is never skipped.
	Fingerprint string
	// Outline says that the unit has only its identity, its needs, and its chart if that is on disk.
	Outline bool
	// Unselected says that a selector leaves it out.
	Unselected bool
	// Doubts are told even if it is skipped.
	Doubts []side.Unchecked
	// Err says why it cannot be planned.
	Err error
}
