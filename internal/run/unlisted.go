package run

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
	"github.com/helm-diff2/helm-diff2/plan"
)

// inventory is the Helm releases of a batch that go to one cluster.
type inventory struct {
	units    []source.Unit
	prepared []preparation
	// positions are theirs among the units, in the order of deployment.
	positions []int
	listed    map[store.Name]bool
}

// unlisted returns what a unit's credentials find in a namespace, or in all.
func (in inventory) unlisted(ctx context.Context, position int, namespace string) []store.Name {
	names, _ := deadline.Within(ctx, in.units[position].Timeout, func(ctx context.Context) ([]store.Name, error) {
		return in.prepared[position].sides.cluster.Records.Installed(ctx, namespace)
	})
	return slices.DeleteFunc(names, func(name store.Name) bool { return in.listed[name] })
}

// notes tells the first unit of each namespace of the unlisted releases there, and returns those of all namespaces.
func (in inventory) notes(ctx context.Context) (notes []remark, unlisted []store.Name) {
	seen := map[string]bool{}
	first := slices.DeleteFunc(slices.Clone(in.positions), func(i int) bool {
		repeats := seen[in.units[i].Namespace]
		seen[in.units[i].Namespace] = true
		return repeats
	})
	found, _ := parallel.Map(ctx, first, func(ctx context.Context, i int) ([]store.Name, error) {
		return in.unlisted(ctx, i, in.units[i].Namespace), nil
	})
	for j, i := range first {
		if len(found[j]) > 0 {
			notes = append(notes, remark{unit: i, finding: check.Unlisted(in.units[i].Cluster.Context, found[j])})
		}
	}
	return notes, slices.Concat(found...)
}

// renames reads the records of the unlisted releases, if the batch installs any.
func (in inventory) renames(ctx context.Context, unlisted []store.Name) []remark {
	var newcomers []newcomer
	var gone []check.Instance
	for _, i := range in.positions {
		switch s, unit := in.prepared[i].sides, in.units[i]; {
		case s.procedure.Outline().Name == plan.Install:
			newcomers = append(newcomers, newcomer{instance(unit.Target, s.to), i})
		case unit.Absent && s.from.Chart != nil:
			old := instance(unit.Target, s.from)
			old.Uninstalled = true
			gone = append(gone, old)
		}
	}
	if len(newcomers) == 0 {
		return nil
	}
	reader := newcomers[len(newcomers)-1].unit
	// A release that has moved may have left a namespace in which the batch has nothing.
	for _, name := range in.unlisted(ctx, reader, "") {
		hasNamesake := slices.ContainsFunc(newcomers, func(n newcomer) bool { return n.Release.Name == name.Name })
		if hasNamesake && !slices.Contains(unlisted, name) {
			unlisted = append(unlisted, name)
		}
	}
	target, records := in.units[reader].Target, in.prepared[reader].sides.cluster.Records
	others, _ := parallel.Map(ctx, unlisted, func(ctx context.Context, name store.Name) (check.Instance, error) {
		other := check.Instance{KubeContext: target.Cluster.Context, Release: merge.Release{Namespace: name.Namespace, Name: name.Name}, Unrelated: true}
		last, err := deadline.Within(ctx, target.Timeout, func(ctx context.Context) (*helm.Release, error) {
			return records.Revision(ctx, name.Namespace, name.Name, Latest)
		})
		if err == nil {
			other.Chart, other.Values = last.Chart.Name, last.Values
		}
		return other, nil
	})
	return renames(newcomers, append(gone, others...))
}
