package deploy

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Kept says why an object that leaves the release stays in the cluster. The zero value says that it does not.
type Kept struct {
	Because KeptBecause
	// Setting is the annotation, option or field that the reason is about, as a user writes it.
	Setting string
}

// Stays reports whether there is a reason.
func (k Kept) Stays() bool { return k.Because != NotKept }

// KeptBecause is a reason not to delete an object.
type KeptBecause int

// The reasons.
const (
	NotKept KeptBecause = iota
	// ObjectHas and EntryHas are for a Setting on the object, and on what declares the release.
	ObjectHas
	EntryHas
	EntryIsSuspended
	// EntryDoesNotPrune, EntryWouldBeEmpty and EntryDoesNotCascade are for a setting that is not made.
	EntryDoesNotPrune
	EntryWouldBeEmpty
	EntryDoesNotCascade
	// UntrackedCRD and UntrackedNamespace are written by a deployer that does not make them its own.
	UntrackedCRD
	UntrackedNamespace
	FromCRDsFolder
	IsHook
	// SoughtElsewhere is for an object that names no namespace, where the deployer looks in another than it was made in.
	SoughtElsewhere
	// NotOwned, Unreadable and DeletionRefused are found in the cluster.
	NotOwned
	Unreadable
	DeletionRefused
)

// Objection is a deployer's own refusal of an object: one of the types below.
type Objection any

// The objections.
type (
	// NoName is an object that is asked for by name, and has none.
	NoName struct{}
	// TwoNames is an object with a generateName beside its name.
	TwoNames struct{}
	// NoNamespace is a namespaced object that names none, where there is no default.
	NoNamespace struct{}
	// UnreadableMetadata has labels or annotations that are not maps of strings.
	UnreadableMetadata struct{ Err error }
	// InvalidSpec is an object of the deployer's own API that does not fit it. The problems are worded as the server's.
	InvalidSpec struct{ Problems []string }
	// InvalidLabels are the user's for the release's record.
	InvalidLabels struct{ Err error }
	// AdoptsWithReplace is an install that adopts an object under server-side apply and --force-replace.
	AdoptsWithReplace struct{}
)

// ReadMetadata makes the test that Kubernetes' clients make when they read a manifest. It returns nil if that passes.
func ReadMetadata(object *manifest.Object) Objection {
	data, err := json.Marshal(map[string]any{"metadata": object.Metadata()})
	if err == nil {
		err = kjson.Unmarshal(data, &metav1.PartialObjectMetadata{})
	}
	if err != nil {
		return UnreadableMetadata{Err: err}
	}
	return nil
}

// Note is something that a deployer knows of a script or of an item before any action is tried: one of the types below.
type Note any

// The notes on a script.
type (
	// Obstructed says that Helm refuses the release as it stands.
	Obstructed struct {
		Obstacle Obstacle
		History  store.History
	}
	// RollsBackToFailure says that the revision which a rollback brings back never was deployed.
	RollsBackToFailure struct{ Status string }
	// RecordTooLarge says by how much the release does not fit into its record.
	RecordTooLarge struct{ BytesOverLimit int }
	// EmptyCRDFiles names the files of crds/ that Helm fails on, as they hold no object.
	EmptyCRDFiles struct{ Files []string }
	// SuspendedLate says that the commit suspends the deployer, which may get to the commit's files first.
	SuspendedLate struct{}
	// ReinstallsOnFailure says that the deployer's cure for a failed upgrade is to uninstall the release and install it anew.
	ReinstallsOnFailure struct{}
	// NotForThisHelm names a setting of the deployer with which it fails under this Helm.
	NotForThisHelm struct{ Setting, Helm string }
	// RecreatesPods says that the pods of all workloads are deleted after the upgrade.
	RecreatesPods struct{}
	// ProgramRunsFirst says that the deployer runs a program before Helm, with its own credentials.
	ProgramRunsFirst struct{ Hook plan.Object }
)

// The notes on an item.
type (
	// DeletedAfterUpdate is an object with a new apiVersion, which this Helm takes for another object.
	DeletedAfterUpdate struct{ Helm string }
	// NotFollowed is an object that declares more releases, which are not planned. Follow says how to have them planned.
	NotFollowed struct{ Follow string }
	// StartsNoSync is a hook that is no change by itself, and of which the cluster keeps no record.
	StartsNoSync struct{}
)

// Obstacle is a state of the release in which Helm does not start.
type Obstacle int

// The obstacles.
const (
	NoObstacle Obstacle = iota
	InProgress
	Uninstalled
	NotDeployed
	// ListedOutOfOrder is Helm taking another revision for the last: the API server lists by name, and so revision 9 after revision 10.
	ListedOutOfOrder
	ReplaceServerSide
	ForceConflictsClientSide
)

// Find returns the first of the notes, or of any other list of facts, that has the type.
func Find[T, Any any](all []Any) (found T, isThere bool) {
	for _, one := range all {
		if found, isThere = any(one).(T); isThere {
			break
		}
	}
	return found, isThere
}
