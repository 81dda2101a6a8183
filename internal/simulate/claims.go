package simulate

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Claim is a PersistentVolumeClaim that a StatefulSet's controller has made from a template.
type Claim struct {
	Name, Template string
	// Lost says that the set's retention policy has the controller delete it.
	Lost bool
}

// A set of more replicas than this is not spelt out claim by claim when the cluster cannot be asked.
const maxAssumedReplicas = 1000

func isStatefulSet(object *manifest.Object) bool {
	return keyOf(object).kind == kind{"apps", "StatefulSet"}
}

// findClaims names the claims of each StatefulSet that loses some, or whose update is refused.
func (w *walk) findClaims(ctx context.Context) error {
	for step := range w.each(func(step Step) bool { return isStatefulSet(step.Object()) }) {
		loses := w.loses(*step)
		immutable := step.Failure != nil && step.Failure.Reason == merge.Immutable
		if loses == nil && !immutable {
			continue
		}
		set := fieldsOf(step.Before())
		names, err := w.claimNames(ctx, *step, set)
		if err != nil {
			return err
		}
		for _, template := range templateNames(set) {
			for _, name := range names {
				suffix, ofTemplate := strings.CutPrefix(name, template+"-"+step.Object().Name+"-")
				if ordinal, err := strconv.ParseInt(suffix, 10, 64); ofTemplate && err == nil {
					step.Claims = append(step.Claims, Claim{Name: name, Template: template, Lost: loses != nil && loses(ordinal)})
				}
			}
		}
	}
	return nil
}

// loses returns the test for the ordinals whose claims are deleted, or nil if none are.
func (w *walk) loses(step Step) func(ordinal int64) bool {
	deletes := func(set map[string]any, when string) bool {
		return fieldpath.Get[string](set, "spec", "persistentVolumeClaimRetentionPolicy", when) == "Delete"
	}
	if step.Deleted() || step.Replaces {
		if w.Flags.Cascade == "orphan" || !deletes(fieldsOf(step.Before()), "whenDeleted") {
			return nil
		}
		return func(int64) bool { return true }
	}
	before, after := step.Sides()
	// A chart that leaves the number to an autoscaler does not scale.
	if before == nil || !deletes(after, "whenScaled") || fieldpath.Get[any](after, "spec", "replicas") == nil {
		return nil
	}
	first, end := ordinals(before)
	newFirst, newEnd := ordinals(after)
	if newFirst <= first && newEnd >= end {
		return nil
	}
	within := func(ordinal, first, end int64) bool { return first <= ordinal && ordinal < end }
	return func(ordinal int64) bool { return within(ordinal, first, end) && !within(ordinal, newFirst, newEnd) }
}

func ordinals(set map[string]any) (first, end int64) {
	first = fieldpath.Get[int64](set, "spec", "ordinals", "start")
	replicas, given := fieldpath.Get[any](set, "spec", "replicas").(int64)
	if !given {
		replicas = 1
	}
	return first, first + replicas
}

func templateNames(set map[string]any) []string {
	var names []string
	for _, template := range fieldpath.Get[[]any](set, "spec", "volumeClaimTemplates") {
		names = append(names, fieldpath.Get[string](template, "metadata", "name"))
	}
	return names
}

// claimNames lists the claims of the set's namespace, or else those that its replicas should have.
func (w *walk) claimNames(ctx context.Context, step Step, set map[string]any) ([]string, error) {
	var names []string
	if w.cluster != nil {
		live, err := w.cluster.List(ctx, cluster.Core("persistentvolumeclaims"), step.At.Namespace, cluster.Query{MetadataOnly: true})
		for _, claim := range live {
			names = append(names, fieldpath.Get[string](claim, "metadata", "name"))
		}
		if !apierrors.IsForbidden(err) {
			return slices.Sorted(slices.Values(names)), err
		}
	}
	first, end := ordinals(set)
	for _, template := range templateNames(set) {
		for ordinal := first; ordinal < min(end, first+maxAssumedReplicas); ordinal++ {
			names = append(names, fmt.Sprintf("%s-%s-%d", template, step.Object().Name, ordinal))
		}
	}
	return names, nil
}
