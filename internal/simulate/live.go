package simulate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
)

// isMerged reports whether the step's write is worked out on the live object. No record tells what Flux has made of crds/.
func (p predictor) isMerged(step Step) bool {
	unrecorded := step.Part == InCRDs && p.Deployer != nil
	return p.writes(step) && (p.Flags.merges() || unrecorded)
}

// readIfNeeded reads as little of the step's live object as the plan can do with.
func (p predictor) readIfNeeded(ctx context.Context, step Step) (Live, error) {
	merged := p.isMerged(step)
	belongs := step.Managed() || p.Removes
	leaves := step.Desired == nil && belongs
	// After a revision that failed, the stored manifest does not tell what is there.
	inDoubt := step.Managed() && p.History.Superseded != nil
	mayLoseData := len(step.Events) > 0 && slices.Contains([]string{"PersistentVolumeClaim", "Namespace", "StatefulSet"}, step.Desired.Kind)
	needed := merged || leaves || inDoubt || mayLoseData || step.New() || step.Part == InCRDs
	if !needed {
		return Live{}, nil
	}
	// A three-way comparison shows the live object, so it cannot do without.
	touched := merged || leaves
	shown := p.Flags.ThreeWay && touched
	// What goes with a Service or a StatefulSet is in its spec.
	holdsMore := isService(step.Object()) || isStatefulSet(step.Object())
	takesAlong := leaves && holdsMore
	live, err := p.read(ctx, step, merged || shown || takesAlong)
	if live.State == Forbidden && shown && !p.Flags.CheckPermissions {
		return live, live.Err
	}
	return live, err
}

// read reads the step's live object, or its metadata.
func (p predictor) read(ctx context.Context, step Step, whole bool) (Live, error) {
	if step.At.Resource.Resource == "" || step.At.Name == "" {
		return Live{State: Absent}, nil
	}
	get := p.cluster.GetMetadata
	if whole {
		get = p.cluster.Get
	}
	object, err := get(ctx, step.At)
	switch {
	case apierrors.IsForbidden(err):
		return Live{State: Forbidden, Err: err}, nil
	case conversionFails(err):
		return Live{State: Unconvertible, Err: err}, nil
	case err != nil:
		return Live{}, err
	case object == nil:
		return Live{State: Absent}, nil
	case p.around.Earlier.last(keyOf(step.Object())).deletes():
		return Live{State: DeletedEarlier}, nil
	}
	return Live{State: Present, Object: object, Whole: whole}, nil
}

// The server gives this failure no reason of its own, so only its words tell it.
func conversionFails(err error) bool {
	return err != nil && strings.Contains(err.Error(), "conversion webhook for")
}

// stays says why Helm does not delete an object that leaves the release.
func (p predictor) stays(step Step) string {
	switch {
	case step.Desired != nil:
		return ""
	case p.Removes && p.Deployer != nil && !p.Deployer.Cascades:
		return "its entry leaves the repository, and " + p.Deployer.Name + " is not set to delete what that has deployed"
	case p.sync() != nil:
		return p.staysAfterSync(step)
	case p.Removes:
		return p.staysAfterRemoval(step)
	case !step.Managed():
		return ""
	case p.UninstallsFirst != "":
		return p.staysAfterRemoval(step)
	case step.Live.State == Unconvertible:
		return "its conversion webhook fails, and Helm passes over what it cannot read"
	}
	// Helm reads the policy from the live object, so an annotation that was added or removed by hand counts.
	policy, _ := step.Stored.Annotation(merge.PolicyAnnotation)
	if step.Live.Known() {
		policy = merge.Annotation(step.Live.Object, merge.PolicyAnnotation)
	}
	if policy == "keep" {
		return "it has " + merge.PolicyAnnotation + ": keep"
	}
	return ""
}

// staysAfterRemoval reads the policy from the stored document, where any value of it spares the object. For
// the items of a list, that is the list's own.
func (p predictor) staysAfterRemoval(step Step) string {
	policy, hasPolicy := step.Stored.Document().Annotation(merge.PolicyAnnotation)
	owner := p.Release
	if p.UninstallsFirst != "" && p.Previous != nil {
		owner.Name, owner.Namespace = p.Previous.Name, p.Previous.Namespace
	}
	unowned := step.Live.Exists() && !owner.Owns(step.Live.Object)
	switch {
	case step.Part == InCRDs:
		return "Helm never deletes what came from crds/"
	case len(p.eventsOf(step.Stored)) > 0 && step.DeletedOnSuccess():
		return ""
	case step.Part == InHooks:
		return "Helm does not delete hooks"
	case hasPolicy:
		return "it has " + merge.PolicyAnnotation + ": " + policy
	case unowned && p.Helm.UninstallSparesUnowned():
		return "it no longer has this release's ownership metadata"
	}
	return ""
}

// inUse asks whether a CRD has objects. One that cannot be asked may have.
func (p predictor) inUse(ctx context.Context, step Step) (bool, error) {
	definition := crd.Definition{Object: cmp.Or(step.Before(), step.Stored)}
	resource, served := p.api.AnyVersion(definition.Group(), definition.Kind())
	if !served {
		return false, nil
	}
	objects, err := p.cluster.List(ctx, resource, "", cluster.Query{Limit: 1, MetadataOnly: true})
	if apierrors.IsForbidden(err) || conversionFails(err) {
		return true, nil
	}
	return len(objects) > 0, err
}
