package deploy

import (
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Action is one thing that a deployer does: a *Write, *Delete, *AwaitHook, *AwaitManifest or *PruneHistory.
type Action interface{ isAction() }

func (*Write) isAction()         {}
func (*Delete) isAction()        {}
func (*AwaitHook) isAction()     {}
func (*AwaitManifest) isAction() {}
func (*PruneHistory) isAction()  {}

// Write sends an item's desired object to the cluster. A hook of two events has the same one twice in its script.
type Write struct {
	Item   *Item
	Verb   Verb
	Method merge.Method
	// Manager is the field manager, if that is not Helm's.
	Manager  string
	Original Original
	Adoption Adoption
	// OnImmutable is what follows when the server refuses to change a field.
	OnImmutable Fallback
	// Leaves, if it is set, returns JSON pointers to the fields of the live object that stay as they are. The empty one is for all.
	Leaves  func(live *manifest.Object) []string
	Reading Reading
	// Objection is set if the deployer itself refuses the object, and ObjectionIfAdopted if it does so only when it exists.
	Objection, ObjectionIfAdopted Objection
	// AlsoNeeds holds the verbs that the deployer uses on the object besides the write, to read it or to wait for it.
	AlsoNeeds []string
}

// Verb says how a write deals with an object of the same name.
type Verb int

// The verbs.
const (
	// Apply creates the object, or updates the one that is there.
	Apply Verb = iota
	// CreateIfMissing leaves the one that is there as it is.
	CreateIfMissing
	// Create does not look first. Only a server-side apply then succeeds if there is one.
	Create
	// CreateUnlessAdopting is Create, but Apply if any object of the script is adopted.
	CreateUnlessAdopting
)

// Original says what a patch is worked out from, which decides what it takes away.
type Original int

// The originals.
const (
	// StoredManifest falls back on the object that is found.
	StoredManifest Original = iota
	// StoredManifestOnly fails on an object that is neither stored nor adopted.
	StoredManifestOnly
	// LastApplied is the copy that kubectl keeps in an annotation of the live object.
	LastApplied
	// NoOriginal says that nothing records what was written before, so that only the live object tells what changes.
	NoOriginal
)

// Adoption says what becomes of a live object that is new to the manifest.
type Adoption int

// The answers.
const (
	// AdoptAny takes it into the release.
	AdoptAny Adoption = iota
	// AdoptOwned does so only if it has the marks of the item's Owner, and else fails before it writes anything.
	AdoptOwned
	// AdoptUnchecked comes upon it while it writes. It then patches from the live object, or fails with StoredManifestOnly.
	AdoptUnchecked
)

// Fallback is what a deployer does about a refusal.
type Fallback int

// The fallbacks.
const (
	Fail Fallback = iota
	// Recreate deletes the object, and creates it anew.
	Recreate
	// RecreateIfInvalid does so for any update that the server calls invalid, and so also where the new object is refused too.
	RecreateIfInvalid
)

// Reading says how a deployer reads a manifest before it sends it.
type Reading struct {
	// Lookup is when it looks the kind up.
	Lookup Lookup
	// Strict says that a kind which nothing defines, or metadata that cannot be read, is an error in the user's chart.
	Strict bool
	// ValidatesFields says that it refuses unknown fields itself.
	ValidatesFields bool
	// LacksNamespace says that the manifest names no namespace and that there is no default, which only a cluster-scoped kind can do with.
	LacksNamespace bool
}

// Lookup is the time at which a kind must be served.
type Lookup int

// The times.
const (
	// AtStart is before anything but crds/ is written.
	AtStart Lookup = iota
	// InTurn is when the object is written.
	InTurn
	// AfterCRDs is once all CRDs of the script are established.
	AfterCRDs
	// Never is for what needs no CRD.
	Never
)

// Delete deletes the object under an item's name, if there is one.
type Delete struct {
	Item    *Item
	Purpose Purpose
	// Keeps, if it is set, is asked about the live object, or about the stored one where that was not read.
	Keeps func(*manifest.Object) Kept
	// SparesUnowned says that an object without the marks of the item's Owner stays.
	SparesUnowned bool
	// LooksFirst says that the deployer reads the object, and passes over one that it cannot read.
	LooksFirst bool
	// Tolerated says that the deployer goes on if the deletion is refused.
	Tolerated bool
	// Orphans says that what the object owns is not deleted with it.
	Orphans bool
}

// Purpose is why an object is deleted.
type Purpose int

// The purposes.
const (
	// Prune is for an object that leaves the release.
	Prune Purpose = iota + 1
	// Reinstall is for the objects of a release that is uninstalled, and then installed anew.
	Reinstall
	// MakeWayForHook and CleanUpHook are a hook's delete policies.
	MakeWayForHook
	CleanUpHook
	// ReplaceImmutable is the deletion of Recreate.
	ReplaceImmutable
	// ForceReplace is that of `kubectl replace --force`, which deletes the object whether or not it changes.
	ForceReplace
)

// IsPrune reports whether the action deletes an object that leaves the release.
func IsPrune(action Action) bool {
	deletion, deletes := action.(*Delete)
	return deletes && deletion.Purpose == Prune
}

// AwaitHook waits until a hook that has been written has run.
type AwaitHook struct {
	Item  *Item
	Event string
}

// AwaitManifest is where the deployer waits for the objects of the manifest as the operation's Wait says. With none, it still may.
type AwaitManifest struct{}

// PruneHistory deletes old records to make room for the item, which is the new one.
type PruneHistory struct {
	Item  *Item
	Count int
}

// Right is one that a script needs.
type Right struct {
	cluster.Access
	// Tolerated says that the deployer carries on without it, and leaves that part of its work undone.
	Tolerated bool
}

// Account is a service account that a deployer acts as.
type Account struct {
	Namespace, Name string
	// Coming holds the roles and bindings that may reach the cluster while the deployer is still trying.
	Coming []*manifest.Object
}
