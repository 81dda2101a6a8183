package simulate

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Claim is the fact that a StatefulSet's controller has made this PersistentVolumeClaim from a template.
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

// statefulClaims names the claims of each StatefulSet that loses some, or whose update is refused.
type statefulClaims struct{}

func (statefulClaims) judge(ctx context.Context, v view, t turn) (facts []Fact) {
	if !isStatefulSet(t.Object()) {
		return nil
	}
	loses := lostOrdinals(&t.Outcome)
	if immutable := t.Failure != nil && t.Failure.Reason == merge.Immutable; loses == nil && !immutable {
		return nil
	}
	set := fieldsOf(t.before())
	names := claimNames(ctx, v, t.Object(), set)
	for _, template := range templateNames(set) {
		for _, name := range names {
			suffix, ofTemplate := strings.CutPrefix(name, template+"-"+t.Object().Name+"-")
			if ordinal, err := strconv.ParseInt(suffix, 10, 64); ofTemplate && err == nil {
				facts = append(facts, Claim{Name: name, Template: template, Lost: loses != nil && loses(ordinal)})
			}
		}
	}
	return facts
}

// lostOrdinals returns the test for the ordinals whose claims are deleted, or nil if none are.
func lostOrdinals(o *Outcome) func(ordinal int64) bool {
	deletes := func(set map[string]any, when string) bool {
		return fieldpath.Get[string](set, "spec", "persistentVolumeClaimRetentionPolicy", when) == "Delete"
	}
	if _, replaced := FactOf[Replaced](o); replaced || o.Deleted() {
		if orphans := o.Delete != nil && o.Delete.Orphans; orphans || !deletes(fieldsOf(o.before()), "whenDeleted") {
			return nil
		}
		return func(int64) bool { return true }
	}
	before, after := o.Sides()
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
func claimNames(ctx context.Context, v view, object *manifest.Object, set map[string]any) []string {
	names, answer := v.cluster.claims(ctx, object.Namespace)
	if answer == answered {
		return slices.Sorted(slices.Values(names))
	}
	first, end := ordinals(set)
	for _, template := range templateNames(set) {
		for ordinal := first; ordinal < min(end, first+maxAssumedReplicas); ordinal++ {
			names = append(names, fmt.Sprintf("%s-%s-%d", template, object.Name, ordinal))
		}
	}
	return names
}
