package argocd

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// status is what Argo CD's comparison says of one desired object. It is no trial of the write: Replace, for one, has no part in it.
type status struct {
	// live is nil if the object is missing, or cannot be read.
	live      *manifest.Object
	outOfSync bool
}

// observation is the comparison with a cluster.
type observation struct {
	statuses map[manifest.ID]status
	// lacksNamespace says that the cluster does not have that of the destination.
	lacksNamespace bool
}

func (a Application) observe(ctx context.Context, client *cluster.Client, desired []*manifest.Object) (*observation, error) {
	api, err := client.API()
	if err != nil {
		return nil, err
	}
	statuses, err := parallel.Map(ctx, desired, func(ctx context.Context, object *manifest.Object) (status, error) {
		found, err := a.statusIn(ctx, client, api, object)
		if err != nil {
			err = fmt.Errorf("%s: %w", diff.Name(object), err)
		}
		return found, err
	})
	if err != nil {
		return nil, err
	}
	seen := &observation{statuses: map[manifest.ID]status{}}
	for i, object := range desired {
		seen.statuses[idOf(object)] = statuses[i]
	}
	if a.Project != nil && a.has("CreateNamespace=true") && a.Destination.Namespace != "" {
		namespace, err := client.GetMetadata(ctx, cluster.NamespaceAddress(a.Destination.Namespace))
		seen.lacksNamespace = namespace == nil && err == nil
	}
	return seen, nil
}

func (a Application) statusIn(ctx context.Context, client *cluster.Client, api *cluster.API, object *manifest.Object) (status, error) {
	resource, served := api.Resource(object.APIVersion, object.Kind)
	if !served || object.Name == "" || a.excludes(object) {
		return status{outOfSync: true}, nil
	}
	at := cluster.Address{Resource: resource, Namespace: object.Namespace, Name: object.Name}
	live, err := client.Get(ctx, at)
	// The simulation reads it again, and tells what follows from these.
	if isUnreadable := apierrors.IsForbidden(err) || err != nil && strings.Contains(err.Error(), "conversion webhook for"); isUnreadable {
		return status{outOfSync: true}, nil
	}
	if live == nil {
		return status{outOfSync: true}, err
	}
	in := merge.Input{At: at, Live: live, Desired: secrets.AsServed(deploy.Item{Marks: a.Tracking.marks(object)}.Sent(object)), Manager: fieldManager}
	var lastApplied map[string]any
	if kjson.Unmarshal([]byte(merge.Annotation(live, secrets.LastApplied)), &lastApplied) == nil {
		in.Stored = object.With(secrets.AsServed(lastApplied), "")
	}
	merger := merge.Merger{Client: client, Where: merge.Local, Method: merge.Method{ThreeWayJSON: true}}
	if a.comparesOnServer(object) {
		merger.Method = merge.Method{ServerSide: true, ForceConflicts: true}
	}
	predicted, err := merger.Locally(ctx, in)
	if _, isRefused := errors.AsType[*merge.Refusal](err); isRefused {
		return status{live: object.With(live, ""), outOfSync: true}, nil
	} else if err != nil {
		return status{}, err
	}
	ignored := either(a.ignored(object, live), a.Tracking.isBeingMigrated(live, in.Desired))
	differs := hasUnknownFields(object) || !sameBut(ignored, merge.Tidy(predicted), merge.Tidy(live))
	return status{live: object.With(live, ""), outOfSync: differs}, nil
}

// comparesOnServer reports whether Argo CD asks what a server-side apply would change.
func (a Application) comparesOnServer(object *manifest.Object) bool {
	isAsked := slices.Contains(betweenCommas(a.Annotations[compareOptionsAnnotation]), "ServerSideDiff=true")
	return isAsked || a.has("ServerSideApply=true") || hasOption(object, "ServerSideApply=true")
}

// statusBeside is the comparison where the old manifest, which the earlier Application has written, stands for the live object.
func (a Application) statusBeside(earlier Application, stored, desired *manifest.Object) status {
	if stored == nil || stored.Text == desired.Text {
		return status{live: stored, outOfSync: stored == nil}
	}
	live, predicted := served(stored), served(desired)
	if !a.seesRemovals(earlier, stored, desired) {
		predicted = served(desired.With(withoutRemovals(stored, desired), ""))
	}
	return status{live: stored, outOfSync: hasUnknownFields(desired) || !sameBut(a.ignored(desired, nil), predicted, live)}
}

// withoutRemovals returns what a patch with no original makes of the stored object. If there can be no such patch, that is the desired one.
func withoutRemovals(stored, desired *manifest.Object) map[string]any {
	patched, err := merge.Method{ThreeWayJSON: true}.Patched(merge.Input{Live: secrets.AsServed(stored.Fields()), Desired: secrets.AsServed(desired.Fields())})
	if err != nil {
		return desired.Fields()
	}
	return patched
}

// seesRemovals reports whether the last write has left the record by which the comparison tells that a field is no longer wanted:
// the annotation of a client-side apply, or the managed fields of a server-side one.
func (a Application) seesRemovals(earlier Application, stored, desired *manifest.Object) bool {
	return !earlier.replaces(stored, nil) && earlier.appliesOnServer(stored) == a.comparesOnServer(desired)
}

// served returns a manifest as the server spells it.
func served(object *manifest.Object) map[string]any {
	return merge.Tidy(merge.Canonical(secrets.AsServed(merge.Placed(object))))
}

// hasUnknownFields is true of an object that is never in sync, as the server drops what Argo CD goes on asking for.
func hasUnknownFields(object *manifest.Object) bool {
	return len(admission.UnknownFields(admission.Newest(), object.Fields())) > 0
}

// sameBut compares two objects, but for some fields.
func sameBut(ignored picker, predicted, live map[string]any) bool {
	return reflect.DeepEqual(predicted, live) || len(fieldpath.Compare(live, withFieldsOf(live, predicted, ignored))) == 0
}
