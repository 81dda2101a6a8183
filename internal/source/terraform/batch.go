package terraform

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	byterraform "github.com/helm-diff2/helm-diff2/internal/deploy/terraform"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/load"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
	"github.com/helm-diff2/helm-diff2/plan"
)

// reader turns one plan into units.
type reader struct {
	source.Request
	file *planFile
	// root is the absolute path of the root module.
	root  string
	named contexts
}

func (r reader) asksCluster() bool { return r.Like.Flags.AsksCluster() }

// batch has the state as its base, where no cluster is asked.
func (r reader) batch(ctx context.Context) (batch source.Batch, _ error) {
	g := newGraph(r.file)
	resources, err := r.resources(ctx, g)
	if err != nil {
		return batch, err
	}
	all, err := steps(resources)
	if err != nil {
		return batch, err
	}
	if !r.asksCluster() {
		batch.Base = &source.List{}
	}
	needs, followsOthers := needsOf(g, all), r.followsOthers(g)
	for _, s := range all {
		unit := r.unit(s)
		if s.to != nil {
			unit.Needs = needs(s.to.node)
			unit.Flags.DisableValidation = unit.Flags.DisableValidation || s.action != byterraform.Keep && followsOthers(s.to.node)
		}
		batch.Head.Units = append(batch.Head.Units, unit)
		if batch.Base != nil && s.from != nil {
			batch.Base.Units = append(batch.Base.Units, r.oldUnit(s, unit))
		}
	}
	if len(all) == 0 {
		batch.Head.Units, batch.Base = []source.Unit{r.withoutReleases()}, nil
	}
	batch.Remarks = r.otherResources
	return batch, nil
}

// needsOf returns a function that gives the positions of the steps that a block waits for. In Terraform, that is all
// instances of each block that it depends on.
func needsOf(g graph, all []step) func(node string) []int {
	positions, needs := map[string][]int{}, map[string][]int{}
	for i, s := range all {
		if s.to != nil {
			positions[s.to.node] = append(positions[s.to.node], i)
		}
	}
	nearest := g.nearest(func(node string) bool { return len(positions[node]) > 0 })
	return func(node string) []int {
		if _, known := needs[node]; !known {
			needs[node] = nil
			for _, needed := range nearest(node) {
				needs[node] = append(needs[node], positions[needed]...)
			}
		}
		return needs[node]
	}
}

// followsOthers returns a test of whether a block waits, or may wait, for a change that no need stands for. That may bring
// its namespace or a CRD, so their lack is no blocker.
func (r reader) followsOthers(g graph) func(node string) bool {
	written, others := map[string]bool{}, map[string]bool{}
	for _, c := range r.file.ResourceChanges {
		if c.writes() {
			written[g.node(c.Address)] = true
			others[g.node(c.Address)] = !c.isRelease()
		}
	}
	// A local may refer to any resource that something refers to.
	for _, attribute := range r.file.RelevantAttributes {
		others[anyLocal] = others[anyLocal] || written[g.node(attribute.Resource)]
	}
	return g.reaching(func(node string) bool { return others[node] })
}

// withoutReleases stands for a plan that has none, so that the report still tells of its other resources.
func (r reader) withoutReleases() source.Unit {
	unit := r.Like
	unit.Name, unit.Flags = "terraform", cmdline.WithoutCluster(deploy.Flags{})
	unit.Deployer, unit.Input = byterraform.Resource{BuiltIn: helm.BuiltIn(3)}, load.Input{Evaluated: &load.Evaluated{}}
	return unit
}

// otherResources puts the count on a release that the report shows.
func (r reader) otherResources(plans []plan.Release) []source.Remark {
	counts := r.file.otherChanges()
	if len(counts) == 0 {
		return nil
	}
	position := slices.IndexFunc(plans, func(p plan.Release) bool { return p.Status == plan.Changed || p.Status == plan.Blocked })
	if position < 0 {
		position = slices.IndexFunc(plans, func(p plan.Release) bool { return p.Status == plan.Unchanged })
	}
	return []source.Remark{{Position: max(position, 0), Finding: check.OtherResources(counts)}}
}
