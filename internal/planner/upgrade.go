package planner

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/helm"
	"github.com/helm-diff2/helm-diff2/internal/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Upgrade plans one `helm upgrade`.
func (p *Planner) Upgrade(ctx context.Context, upgrade Upgrade) Result {
	j := p.newJob(upgrade, plan.Upgrade)
	return j.run(ctx, func(ctx context.Context) (Result, error) {
		if err := j.prepare(ctx); err != nil {
			return Result{}, err
		}
		return j.finish(ctx)
	})
}

// prepare gets as far as the desired objects, which is all that later releases of a batch need.
func (j *job) prepare(ctx context.Context) error {
	if err := j.gather(ctx); err != nil {
		return err
	}
	if err := j.chooseOperation(); err != nil {
		return err
	}
	if err := j.findPending(); err != nil {
		return err
	}
	return j.render(ctx)
}

// finish takes the objects through Helm's steps, and compares.
func (j *job) finish(ctx context.Context) (Result, error) {
	if err := j.makeSteps(); err != nil {
		return Result{}, err
	}
	var storedCRDs []*manifest.Object
	err := together(
		func() error { return j.tryOnCluster(ctx) },
		func() (err error) { storedCRDs, err = j.storedCRDs(); return err },
		func() error { return j.renderAgain(ctx) })
	if err != nil {
		return Result{}, err
	}
	j.noteLimits()
	chooseSides := j.storedSides
	if j.ThreeWay && j.client != nil {
		chooseSides = j.liveSides
	}
	var from *plan.Chart
	if baseline := j.facts.History.Baseline(); baseline != nil {
		from = &baseline.Chart
	}
	result := j.checked(from, &j.facts.Rendered.Chart, chooseSides(storedCRDs))
	if _, err := j.facts.Excess(); err != nil {
		return Result{}, err
	}
	return result, nil
}

// gather loads the chart and the values while it waits for the cluster.
func (j *job) gather(ctx context.Context) error {
	return together(
		func() (err error) {
			if err = j.loadValues(ctx); err == nil {
				j.chart, err = j.planner.chart(j.facts.Helm, j.Source)
			}
			return err
		},
		func() error {
			if j.DryRun == DryRunClient {
				return nil
			}
			return j.open(ctx)
		})
}

func (j *job) loadValues(ctx context.Context) (err error) {
	if j.facts.Helm, err = j.planner.helmVersion(ctx); err != nil {
		return err
	}
	j.values, err = j.Values.Merge(j.planner.sdk(j.facts.Helm).Values)
	j.secrets.AddCredentials(j.values)
	return err
}

// chooseOperation decides between install and upgrade, and how Helm will write, as Helm does.
func (j *job) chooseOperation() error {
	facts := &j.facts
	last, baseline := facts.History.Last, facts.History.Baseline()
	if last == nil && !j.Install && j.client != nil {
		return fmt.Errorf("%w; to plan a first install, pass --install or --allow-unreleased", &store.NotFoundError{Name: j.Name, Namespace: j.Namespace})
	}
	if baseline == nil {
		facts.Operation = plan.Install
	}
	method := merge.Method{Replace: j.ForceReplace, ThreeWayJSON: baseline == nil && j.TakeOwnership}
	if facts.Helm.Major() >= 4 {
		switch {
		case j.ForceConflicts && j.ForceReplace:
			return errors.New("--force-conflicts and --force-replace cannot be used together, in Helm either")
		case j.ForceConflicts && j.ServerSide == "false":
			return errors.New("--force-conflicts and --server-side=false cannot be used together, in Helm either")
		case j.ForceReplace && j.ServerSide == "true":
			return errors.New("--force-replace and --server-side=true cannot be used together, in Helm either")
		}
		method.ServerSide = j.ServerSide == "true" || j.ServerSide != "false" && (baseline == nil || last.ServerSide)
		method.ForceConflicts = j.ForceConflicts || j.ForceConflictsIfServerSide && method.ServerSide
		if baseline == nil && facts.Helm.InstallIgnoresApplyFlags() {
			method.ServerSide, method.ForceConflicts = true, false
		}
		method.Migrate, method.StrictReplace = method.ServerSide && (baseline == nil || !baseline.ServerSide), true
	}
	facts.Method = method
	return nil
}

// noteLimits says where this plan may fall short of the real Helm.
func (j *job) noteLimits() {
	if version := j.facts.Helm; version.NewerThanBuiltIn() {
		j.unchecked(fmt.Sprintf("Helm %s is newer than the %s that is built in, and may render or apply differently.",
			version.Version, helm.BuiltIn(version.Major()).Version), "Update helm-diff2.")
	}
	if j.lookups.Blind() {
		j.unchecked("The chart calls lookup, which found nothing here and may find something in the real upgrade.", "To let it read the cluster, pass --dry-run=server")
	}
	if (j.ThreeWay || j.Foretell) && (j.DryRun == DryRunNone || j.DryRun == DryRunClient) {
		j.unchecked("The API server was not asked, so immutable fields, validation, admission and quota are not checked.", "To ask it, pass --dry-run=server")
	}
	if j.api != nil && len(j.api.Uncertain()) > 0 {
		j.unchecked("These APIs did not answer, so .Capabilities may lack their kinds: "+strings.Join(j.api.Uncertain(), ", ")+".", "Try again.")
	}
}
