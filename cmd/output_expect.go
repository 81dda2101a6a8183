package cmd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/internal/output/report"
	"github.com/helm-diff2/helm-diff2/internal/review/expect"
	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/plan"
)

func planKey() expect.Key { return expect.Key(strings.TrimSpace(os.Getenv("HELM_DIFF_PLAN_KEY"))) }

func (o *output) savesPlan() bool {
	return o.app.planDir != nil || o.uses(func(f report.Format) bool { return f.Name == "plan" })
}

// boundPlans is plans for a run that is held against reviewed ones, or that saves its own for that.
func (o *output) boundPlans(ctx context.Context, results []run.Result) (plain, shared plan.Plan) {
	if o.reviewed == nil && !o.savesPlan() {
		return o.plans(results)
	}
	results = slices.Clone(results)
	runs, key := run.Runs(ctx, results), planKey()
	for i := range runs {
		runs[i].AsHelmDiff, runs[i].UnderBase, runs[i].OneOfMany = installedAsDiff(), o.given.Changed("base"), o.many || installedAsDiff()
	}
	eachAnswered := func(work func(i int)) {
		iter.ForEachIdx(runs, func(i int, run *expect.Run) {
			if run.Release.Status != plan.Failed {
				work(i)
			}
		})
	}
	if o.reviewed != nil {
		eachAnswered(func(i int) { results[i].Release = o.reviewed.Check(ctx, runs[i], key) })
	}
	plain, shared = o.plans(results)
	if o.savesPlan() {
		batch := expect.BatchOf(runs)
		eachAnswered(func(i int) {
			shared.Releases[i].Binding = expect.Bind(runs[i], o.options.Suppressed(shared.Releases[i]).Changes, key)
			shared.Releases[i].Binding.Batch = batch
		})
	}
	if o.many && !o.app.selects() {
		dropped := o.reviewed.Dropped(plain.Releases)
		plain.Releases, shared.Releases = append(plain.Releases, dropped...), append(shared.Releases, dropped...)
	}
	return plain, shared
}

// selects reports whether the command is about a part of its list.
func (a *app) selects() bool { return a.running.Flags().Changed("selector") }

// holdsReviewed reports whether saving to a folder would put this run's plans in the place of the reviewed ones.
func holdsReviewed(dir, expected string) bool {
	if info, err := os.Stat(expected); err == nil && !info.IsDir() {
		expected = filepath.Dir(expected)
	}
	return expected != "" && resolved(dir) == resolved(expected)
}

// resolved also takes a path that is not there yet.
func resolved(path string) string {
	path, _ = filepath.Abs(path)
	target, _ := filepath.EvalSymlinks(path)
	return cmp.Or(target, path)
}

func readReviewed(place string) (expect.Reviewed, error) {
	if place == "" {
		return nil, nil
	}
	plans, err := readPlans(place)
	if err != nil {
		return nil, fmt.Errorf("--expect: %w", err)
	}
	return plans, nil
}
