package run

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
)

// clusters is the oldSides that the units' clusters hold.
type clusters struct {
	planner  *Planner
	schedule schedule
	// whole says that a release which is no unit is worth a note.
	whole bool
}

func (c clusters) prepare(ctx context.Context) []preparation {
	c.updateFolders(ctx)
	drafts := make([]*draft, len(c.schedule.units))
	for i, unit := range c.schedule.units {
		drafts[i] = c.planner.draft(unit, &secrets.Set{})
	}
	return c.schedule.prepareEach(func(i int) { drafts[i].readAhead(ctx) }, func(i int, earlier crd.Set) preparation {
		// The sides hold all that is still needed of a draft.
		d := drafts[i]
		drafts[i] = nil
		return d.prepare(ctx, d.inCluster, earlier)
	})
}

// updateFolders fetches the missing subcharts of all units before any reads a folder, so that what each finds there
// does not hang on which is the quicker.
func (c clusters) updateFolders(ctx context.Context) {
	loader := c.planner.tools.Loader
	for _, i := range c.schedule.order {
		unit := c.schedule.units[i]
		if unit.Absent || !unit.Input.UpdatesFolder() {
			continue
		}
		// The unit's own plan tells of a failure.
		_, _ = deadline.Within(ctx, unit.Timeout, func(ctx context.Context) (none struct{}, _ error) {
			version, err := unit.Deployer.Helm(ctx, loader.Caller)
			if err == nil {
				loader.UpdateFolder(unit.Helm(version), unit.Input)
			}
			return none, err
		})
	}
}

// standing has nothing to add to what a simulation finds in the cluster.
func (clusters) standing() map[int][]simulate.Effects { return nil }

// skippedBeside has none, as every unit is rendered.
func (clusters) skippedBeside(int) simulate.Skipped { return nil }

// unlisted only adds to plans that stand without it, so what cannot be read is passed over.
func (c clusters) unlisted(ctx context.Context, prepared []preparation) (remarks []remark, _ []Result) {
	if !c.whole {
		return c.schedule.shared(prepared, nil), nil
	}
	byHost := map[string][]int{}
	for _, i := range c.schedule.order {
		unit := c.schedule.units[i]
		if _, keepsRecords := unit.Deployer.Records(unit.Release()); keepsRecords && prepared[i].sides.cluster.Cluster != nil {
			host := prepared[i].sides.cluster.Client.Host()
			byHost[host] = append(byHost[host], i)
		}
	}
	for host, positions := range byHost {
		in := inventory{units: c.schedule.units, prepared: prepared, positions: positions, listed: c.listedOn(host)}
		notes, unlisted := in.notes(ctx)
		remarks = slices.Concat(remarks, notes, in.renames(ctx, unlisted))
	}
	return remarks, nil
}

// listedOn counts the releases of all environments, which may share a cluster, and those that have failed.
func (c clusters) listedOn(host string) map[store.Name]bool {
	listed := map[store.Name]bool{}
	for _, unit := range c.schedule.units {
		if name, kept := unit.Deployer.Records(unit.Release()); kept && c.planner.clusterOf(unit) == host {
			listed[name] = true
		}
	}
	return listed
}
