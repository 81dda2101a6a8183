// Package merge works out, from the stored, the desired and the live object, the object as Helm will leave it.
package merge

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/util/managedfields"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Method is how Helm writes objects. The zero value is Helm 3's patch, which Helm 4 calls client-side.
type Method struct {
	// ServerSide is Helm 4's server-side apply, and ForceConflicts its flag.
	ServerSide, ForceConflicts bool
	// Migrate says that Helm first makes the fields of its earlier client-side writes its own.
	Migrate bool
	// UndoesKubectl says that it takes those of kubectl too, and so removes the ones that it does not send.
	UndoesKubectl bool
	// Replace is --force or --force-replace. Helm 4 then refuses unknown fields: StrictReplace.
	Replace, StrictReplace bool
	// ThreeWayJSON patches custom resources against the live object too, as an install with
	// --take-ownership does. Otherwise Helm patches them by the difference of two manifests alone.
	ThreeWayJSON bool
}

// Where says who computes a merge.
type Where int

// The places.
const (
	// ServerIfAllowed asks the server, and merges locally where the credentials may not write.
	ServerIfAllowed Where = iota
	// Server makes a forbidden dry-run an error.
	Server
	// Local sends no write at all.
	Local
)

// Input is one object. None of its maps is changed.
type Input struct {
	At cluster.Address
	// Stored is the object in the stored release, or nil. An apply that the server works out never decodes it.
	Stored *manifest.Object
	// Live is nil if the cluster has none.
	Desired, Live map[string]any
	// LiveIsOriginal says that Helm patches from the live object, and so removes all that Desired does not have.
	LiveIsOriginal bool
	// Manager is the name under which the deployer writes, if that is not Helm's.
	Manager string
}

func (in Input) manager() string { return cmp.Or(in.Manager, cluster.FieldManager) }

// Outcome is what becomes of one object.
type Outcome struct {
	// Live is the object that After was computed from, which may have been read again.
	Live map[string]any
	// After is the object as it will be. If Helm will be refused, it is the object that it asks for.
	After map[string]any
	// Refusal is set if the write fails, or if only its dry-run does.
	Refusal *Refusal
	// Warnings are the server's.
	Warnings []string
}

// APIServer is what a merge asks of a cluster. *cluster.Client is one.
type APIServer interface {
	// Get returns the live object, or nil if there is none.
	Get(ctx context.Context, at cluster.Address) (map[string]any, error)
	// DryRun returns what the write would leave, and the server's warnings.
	DryRun(ctx context.Context, at cluster.Address, write cluster.Write) (map[string]any, []string, error)
	// Types says how the resource's lists and maps merge.
	Types(ctx context.Context, resource cluster.Resource) (managedfields.TypeConverter, error)
}

// Merger merges the objects of one release.
type Merger struct {
	Client APIServer
	Method Method
	Where  Where
}

// A controller may write between the read and the dry-run, which would show as a change.
const attempts = 3

// Apply creates or updates an object of the release's manifest.
func (m Merger) Apply(ctx context.Context, in Input) (Outcome, error) {
	for attempt := 1; ; attempt++ {
		outcome, err := m.apply(ctx, in)
		if !moved(in, outcome, err) || attempt == attempts {
			return outcome, err
		}
		in.Live, err = m.Client.Get(ctx, in.At)
		if err != nil {
			return Outcome{}, err
		}
	}
}

// moved reports whether the dry-run met another version of the object than the one that was read.
func moved(in Input, outcome Outcome, err error) bool {
	if err != nil {
		return errors.Is(err, errMoved)
	}
	return in.Live != nil && versionOf(outcome.After) != versionOf(in.Live)
}

func versionOf(object map[string]any) string {
	return fieldpath.Get[string](object, "metadata", "resourceVersion")
}

func (m Merger) apply(ctx context.Context, in Input) (Outcome, error) {
	outcome := Outcome{Live: in.Live}
	write, err := m.write(ctx, in)
	if err == nil && write == nil {
		outcome.After = in.Live
		return outcome, nil
	}
	if err == nil && m.Where != Local {
		outcome.After, outcome.Warnings, err = m.dryRun(ctx, in, *write)
		if err == nil {
			if in.Live == nil {
				outcome.After = withoutAllocated(outcome.After, in.Desired)
			}
			outcome.After = withAggregatedRules(outcome.After, in.Live)
			return outcome, nil
		}
	}
	if err != nil && !errors.As(err, &outcome.Refusal) {
		return Outcome{}, err
	}
	if m.lacksRequiredRight(outcome.Refusal) {
		return Outcome{}, fmt.Errorf("%s; a merge on the server needs the right to write; --dry-run=none and --three-way-merge-mode=client do not", outcome.Refusal.Message)
	}
	return m.finishLocally(ctx, in, outcome)
}

// lacksRequiredRight reports whether a dry-run was forbidden where no local merge may take its place.
func (m Merger) lacksRequiredRight(refusal *Refusal) bool {
	return m.Where == Server && refusal.is(NotAllowed)
}

// finishLocally fills in After without the server's help. A refusal that is certain beats one that is not.
func (m Merger) finishLocally(ctx context.Context, in Input, outcome Outcome) (Outcome, error) {
	after, err := m.Locally(ctx, in)
	if refusal, refused := errors.AsType[*Refusal](err); refused {
		if outcome.Refusal == nil || !outcome.Refusal.Certain() {
			outcome.Refusal = refusal
		}
		forced := m
		forced.Method.ForceConflicts = true
		after, err = forced.Locally(ctx, in)
		if errors.As(err, &refusal) {
			after, err = replaced(in), nil
		}
	}
	outcome.After = after
	return outcome, err
}

// Recreate is what Helm does with a hook: it deletes the live object if deleteFirst is set, and creates it.
func (m Merger) Recreate(ctx context.Context, in Input, deleteFirst bool) (Outcome, error) {
	m.Method = Method{ServerSide: m.Method.ServerSide}
	appliedOverLive := m.Method.ServerSide && !deleteFirst
	if in.Live == nil || appliedOverLive {
		return m.Apply(ctx, in)
	}
	outcome := Outcome{Live: in.Live, After: recreated(in)}
	if m.Method.ServerSide {
		outcome.After = withNullsOf(in.Desired, outcome.After)
	}
	if !deleteFirst {
		outcome.Refusal = Refuse(Exists, "it already exists")
		return outcome, nil
	}
	// The server validates and admits a new object before it finds that the name is taken.
	created, err := m.createAnew(ctx, in)
	if refusal := created.Refusal; refusal != nil && refusal.Reason != Exists {
		outcome.Refusal = refusal
		// The live hook still holds its share of a quota, and its ports.
		if refusal.Ground == OverQuota || refusal.Ground == Allocated {
			refusal.Reason = DryRunOnly
		}
	}
	return outcome, err
}
