package compare

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Conditional is an object of which only the cluster knows whether it changes, as its chart asks .Capabilities.
type Conditional struct {
	// Before and After are the object where it does change. Either may be nil.
	Before, After *manifest.Object
	// Cluster is one in which it changes, and not in the one that was assumed. With Unless, it is the other way round.
	Cluster side.Supposition
	Unless  bool
}

// Object returns it as it will be, or else as it was.
func (c Conditional) Object() *manifest.Object {
	if c.After != nil {
		return c.After
	}
	return c.Before
}

// Clusters commonly run one of the releases of the last two years.
const releasesInUse = 6

// Conditionals renders both sides for each other cluster that they may be meant for. One for which a side does not
// render is passed over, as the chart cannot have been deployed there.
func Conditionals(ctx context.Context, result simulate.Result) []Conditional {
	asks := func(s side.Side) bool { return s.Guesswork != nil && s.Guesswork.Asks() }
	if !result.Runs() || result.Removes || !asks(result.From) && !asks(result.To) {
		return nil
	}
	assumed := rendered{from: result.From.Objects, to: result.To.Objects}
	found, told := []Conditional{}, map[manifest.ID]bool{}
	note := func(cluster side.Supposition, other rendered) {
		for _, conditional := range slices.Concat(changedOnlyIn(other, assumed, cluster, false), changedOnlyIn(assumed, other, cluster, true)) {
			if id := unscoped(conditional.Object()); !told[id] {
				found, told[id] = append(found, conditional), true
			}
		}
	}
	for _, cluster := range otherClusters(ctx, result, assumed) {
		if other, renders := supposing(ctx, result, cluster); renders {
			note(cluster, other)
		}
	}
	return found
}

// otherClusters returns one for each group of APIs that was denied, one with them all, and the oldest and the newest Kubernetes.
func otherClusters(ctx context.Context, result simulate.Result, assumed rendered) (clusters []side.Supposition) {
	groups := deniedByGroup(result)
	for _, apis := range groups {
		clusters = append(clusters, side.Supposition{APIs: apis})
	}
	if all := (side.Supposition{APIs: slices.Concat(groups...)}); len(groups) > 1 {
		clusters = append(clusters, all)
		// Most answers make no difference, and then there is no need to try each.
		if withAll, renders := supposing(ctx, result, all); renders && withAll.equal(assumed) {
			clusters = nil
		}
	}
	for _, version := range []admission.Version{result.Kubernetes - releasesInUse + 1, admission.Newest()} {
		if result.To.KubeVersionAssumed && version != result.Kubernetes {
			clusters = append(clusters, side.Supposition{Kubernetes: version})
		}
	}
	return clusters
}

// deniedByGroup leaves out an API that one side has, as the pull request itself then brings it or takes it away.
func deniedByGroup(result simulate.Result) (groups [][]string) {
	var asked, served []string
	for _, one := range []side.Side{result.From, result.To} {
		if one.Guesswork != nil {
			asks, has := one.Guesswork.Probes()
			asked, served = append(asked, asks...), append(served, has...)
		}
	}
	byGroup := map[string][]string{}
	for _, api := range asked {
		if group, _, _ := strings.Cut(api, "/"); !slices.Contains(served, api) {
			byGroup[group] = append(byGroup[group], api)
		}
	}
	for _, group := range slices.Sorted(maps.Keys(byGroup)) {
		groups = append(groups, slices.Compact(slices.Sorted(slices.Values(byGroup[group]))))
	}
	return groups
}

// rendered is the objects of both sides for one cluster.
type rendered struct{ from, to []*manifest.Object }

func supposing(ctx context.Context, result simulate.Result, cluster side.Supposition) (_ rendered, renders bool) {
	sides := [2][]*manifest.Object{result.From.Objects, result.To.Objects}
	for i, one := range []side.Side{result.From, result.To} {
		if one.Guesswork != nil {
			var err error
			if sides[i], err = one.Guesswork.Supposing(ctx, cluster); err != nil {
				return rendered{}, false
			}
		}
	}
	return rendered{from: sides[0], to: sides[1]}, true
}

func (r rendered) equal(other rendered) bool {
	sameText := func(a, b *manifest.Object) bool { return a.Text == b.Text }
	return slices.EqualFunc(r.from, other.from, sameText) && slices.EqualFunc(r.to, other.to, sameText)
}

// changedOnlyIn returns the objects that change in one render and not in the other.
func changedOnlyIn(one, other rendered, cluster side.Supposition, unless bool) (only []Conditional) {
	changes := map[manifest.ID]bool{}
	for _, item := range deploy.Pair(other.from, other.to) {
		changes[unscoped(item.Object())] = changes[unscoped(item.Object())] || !item.SameText()
	}
	for _, item := range deploy.Pair(one.from, one.to) {
		if !item.SameText() && !changes[unscoped(item.Object())] {
			only = append(only, Conditional{Before: item.Stored, After: item.Desired, Cluster: cluster, Unless: unless})
		}
	}
	return only
}

// unscoped goes by the namespace as it is written. Only the assumed sides have learnt which custom kinds have none.
func unscoped(object *manifest.Object) manifest.ID {
	id := object.ID()
	if !admission.BuiltIn(object.APIVersion, object.Kind) {
		id.Namespace = fieldpath.Get[string](object.Metadata(), "namespace")
	}
	return id
}

// With returns the comparison with the objects as they are where they change.
func (c Comparison) With(conditionals []Conditional) Comparison {
	for _, conditional := range conditionals {
		if !conditional.Unless {
			isIt := func(object *manifest.Object) bool { return unscoped(object) == unscoped(conditional.Object()) }
			c.Before, c.After = slices.DeleteFunc(slices.Clone(c.Before), isIt), slices.DeleteFunc(slices.Clone(c.After), isIt)
			c.add(conditional.Before, conditional.After)
		}
	}
	return c
}
