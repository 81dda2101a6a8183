package deploy

import "github.com/helm-diff2/helm-diff2/manifest"

// The notes on the script of a deployer that first asks whether it has anything to do, and whether it may.
type (
	// Unsynced is an edit of the repository that does not reach the cluster with this commit.
	Unsynced struct {
		Object  *manifest.Object
		Because UnsyncedBecause
	}
	// UsuallyExcluded is an object of a kind that the deployer passes over as it is shipped. Its settings are not known.
	UsuallyExcluded struct{ Object *manifest.Object }
	// ProjectUnseen names the project that an entry moves to, which may not exist or may refuse it.
	ProjectUnseen struct{ Project string }
	// Paused says that an annotation of the entry stops the deployer.
	Paused struct{ Annotation string }
	// WindowClosed says that a window of the project allows no sync at present. Denies is false for one that allows, and is not open.
	WindowClosed struct {
		Project, Schedule, Duration string
		Denies                      bool
	}
	// NotPermitted says that the entry's project refuses the whole sync. Name is that of the Subject, and Objects are those that ask for it.
	NotPermitted struct {
		Project string
		Subject Subject
		Name    string
		Objects []*manifest.Object
	}
)

// UnsyncedBecause is a reason why an edit is not deployed.
type UnsyncedBecause int

// The reasons.
const (
	// These wait for a sync that something else starts.
	HookStartsNoSync UnsyncedBecause = iota + 1
	HookIsTakenForPruned
	IgnoredStartsNoSync
	RemovalStartsNoSync
	NamespaceStartsNoSync
	// IgnoredIsRespected, RemovalIsLost and KindIsExcluded are deployed by no sync.
	IgnoredIsRespected
	RemovalIsLost
	KindIsExcluded
)

// Subject is what a project does not permit.
type Subject int

// The subjects. A project that is missing permits nothing.
const (
	MissingProject Subject = iota + 1
	SourceRepository
	DestinationNamespace
	ObjectKind
)

// The notes on an item of such a script.
type (
	// AwaitsConfirmation is a deletion before which the deployer stops, as Option asks.
	AwaitsConfirmation struct{ Option string }
	// CannotBeReplaced is an object in which the cluster has filled in a Field that may not change, and that its manifest lacks.
	// Unless it is Certain, the cluster may not have done that yet.
	CannotBeReplaced struct {
		Field   string
		Certain bool
	}
	// ForcedOnServer is an object that is to be applied both by force and on the server, which kubectl refuses.
	ForcedOnServer struct{}
	// NeedsServedKind says that nothing is written if the cluster does not serve its kind. Waiver is the option that lifts that.
	NeedsServedKind struct{ Waiver string }
)

// Exclusive is a Deployer that takes each of its objects for its own alone, and so fights with another that has one of them.
type Exclusive interface {
	// Contends reports whether it does so over these two manifests of one object.
	Contends(own, other *manifest.Object) bool
	// FailsOnShared reports whether it refuses to deploy while another has one.
	FailsOnShared() bool
}
