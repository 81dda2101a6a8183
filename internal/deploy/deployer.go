// Package deploy says, as data, in what Flux and Argo CD deploy otherwise than Helm's command line.
package deploy

import "github.com/helm-diff2/helm-diff2/manifest"

// The events of the hooks of a deployer that applies plain objects.
const (
	PreSync  = "pre-sync"
	PostSync = "post-sync"
)

// Rules are those of one HelmRelease, Kustomization or Application.
type Rules struct {
	// Name is "Flux" or "Argo CD". FieldManager is the name under which it writes.
	Name, FieldManager string
	// Suspended says that it deploys nothing until that is lifted.
	Suspended       bool
	CreateNamespace bool
	// Cascades says that its objects are deleted when it leaves the repository itself.
	Cascades bool
	// HasPlaceholders says that made-up text stands in its objects for values that could not be had.
	HasPlaceholders bool
	// Ciphertext stands for the encrypted values that reach a chart unread. Another one is a change, whatever is rendered.
	Ciphertext string

	// Exactly one of these is set.
	Release *Release
	Sync    *Sync
}

// Release is how Flux runs Helm.
type Release struct {
	StorageNamespace string
	Install, Upgrade Action
	// PreserveValues is Helm's --reuse-values, and Force its --force-replace.
	PreserveValues, Force bool
	// RenamesChartInPlace says that another chart's name is an upgrade, and no uninstall.
	RenamesChartInPlace bool
	// FollowsRevision says that a chart which is edited gets a version of its own, and so is deployed.
	FollowsRevision bool
	HistoryMax      int
	// UninstallsWithoutHooks is Helm's --no-hooks, for an uninstall.
	UninstallsWithoutHooks bool
	// CRDLabels are added to the CRDs of crds/, which pass through no post-renderer.
	CRDLabels map[string]string
	// PostRendering stands for its post-renderers and common metadata, whose change makes Flux upgrade.
	PostRendering string
}

// Previous is the Helm release that a HelmRelease has made so far.
type Previous struct {
	Namespace, Name string
	Release
}

// Action is what differs between an install and an upgrade.
type Action struct {
	// ServerSide is "true", "false" or "auto", as Helm's flag.
	ServerSide             string
	NoHooks, TakeOwnership bool
	CRDs                   CRDPolicy
}

// CRDPolicy says what becomes of a chart's crds/.
type CRDPolicy string

// The policies.
const (
	SkipCRDs    CRDPolicy = "Skip"
	CreateCRDs  CRDPolicy = "Create"
	ReplaceCRDs CRDPolicy = "CreateReplace"
)

// Sync is how plain objects are applied, with no record of a release.
type Sync struct {
	// Options returns those of one object, whose annotations may overrule the deployer's.
	Options func(*manifest.Object) Options
	// Marked returns the labels and annotations that the deployer adds to an object as it writes it.
	Marked func(*manifest.Object) (labels, annotations map[string]string)
	// Tracks reports whether a live object, of which it sees the head alone, is the deployer's.
	Tracks func(*manifest.Object) bool
	// KeptIfEmpty says why nothing is pruned when no object would be left, and is empty if that makes no difference.
	KeptIfEmpty string
	// Normalizes says that it reads a built-in object into its Go type, which drops unknown fields, and moves stringData to data.
	Normalizes bool
	// NeedsNamespaces says that it has no default namespace for an object that names none.
	NeedsNamespaces bool
}

// Options say how one object is written.
type Options struct {
	// ServerSide forces conflicts. Without it, and without Replace, the object is applied as kubectl does.
	ServerSide, Replace bool
	// Recreate deletes and creates an object whose update is refused.
	Recreate bool
	// OnlyCreate leaves an object as it is once it exists.
	OnlyCreate bool
	// Skipped says that the deployer neither writes nor prunes it.
	Skipped bool
	// Implied says that no manifest has it: the deployer writes it because of a setting.
	Implied bool
	// Unchecked says what follows from it and is not in the plan, in words that its name can follow.
	Unchecked string
	// Kept says why the object stays when it leaves, and is empty if it is pruned. KeepWith is the annotation,
	// as KEY=VALUE, that would keep it.
	Kept, KeepWith string
	// KeptOnDelete is Kept for when the deployer itself is deleted.
	KeptOnDelete string
	// ServerSideWith is the setting that turns on ServerSide, for a fix to name.
	ServerSideWith string
}
