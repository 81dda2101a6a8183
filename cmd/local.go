package cmd

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/plan"
)

type localFlags struct {
	planFlags
	base baseFlag
	// spec holds what both sides share.
	spec      side.Spec
	old, next sideFlags
	operation simulate.Flags
	name      string
}

func (a *app) localCommand() *cobra.Command {
	flags := localFlags{old: sideFlags{name: "old"}, next: sideFlags{name: "new"}}
	command := newCommand(&cobra.Command{
		Use:   "local (OLD NEW | CHART --base REF)",
		Short: "Compare two charts; needs no cluster and no Helm",
		Long: `Compare two charts; needs no cluster and no Helm. Each side is a chart's folder or archive, repo/chart,
an oci:// reference, or rendered manifests: a file, a folder with no Chart.yaml, or - for stdin.`,
		Example: `  helm diff2 local ./shop-1.0.0 ./shop-1.1.0 -f prod.yaml
  helm diff2 local ours/shop ours/shop --old-version 1.0.0 --new-version 1.1.0
  helm diff2 local ./shop --base origin/main -f prod.yaml`,
		Args: func(command *cobra.Command, args []string) error {
			if flags.base.ref != "" {
				return arguments(1, 1, "one CHART with --base")(command, args)
			}
			return arguments(2, 2, "the charts OLD and NEW")(command, args)
		},
		RunE: func(command *cobra.Command, args []string) error {
			target, out, err := flags.start(a, flags.name)
			if err != nil {
				return err
			}
			request, err := flags.request(target, args[0], args[len(args)-1])
			if err != nil {
				return usageError(command, err.Error())
			}
			if flags.base.ref != "" {
				return flags.planChange(command.Context(), request, out)
			}
			return flags.plan(command.Context(), request, out)
		},
	}, append(planVariables(), policyVariable(), variable{"HELM_DIFF_CRDS_FROM", "crds-from", strings.TrimSpace}),
		&flags, &flags.base, &flags.old, &flags.next, renderFlags{&flags.spec}, sourceFlags{&flags.spec.Source}, crdsFromFlag{&flags.spec},
		admissionFlags{&flags.operation.Admission})
	command.Flags().StringVar(&flags.name, "release", "release", "name of the release to render")
	command.Flags().BoolVar(&flags.operation.IncludeCRDs, "include-crds", false, "compare the charts' crds/ too")
	command.Flags().BoolVar(&flags.operation.NoHooks, "no-hooks", false, "leave out hooks")
	return a.savesPlans(command, &flags.planFlags, func(args []string) subject {
		return subject{release: flags.name, details: args, operation: plan.Compare}
	})
}

// planChange plans the chart as a batch of one.
func (l *localFlags) planChange(ctx context.Context, request run.Local, out *output) error {
	private, path := newPrivateFolder(), request.New.Source.Chart
	defer private.remove()
	guard, err := l.base.open(ctx, checkout.Open, path, private, &l.planFlags, out)
	if err != nil {
		return err
	}
	// Its inputs would be the same on both sides, and so nothing would look for it.
	if err := guard.Check(path, ""); err != nil {
		return err
	}
	if request.New.Source.Repo == "" && isMistypedPath(path) {
		return fmt.Errorf("cannot load the chart %s: there is no such folder or file", path)
	}
	isNew := fileExists(path) && source.Checkout{Base: guard.Base, Guard: guard}.Lacks(path)
	if request.New.Rendered {
		if request.Old.Source.Chart = guard.Base.Path(path); isNew {
			request.Old.Source.Chart = os.DevNull
		}
		return out.deliver(ctx, guardedPlanner(guard).Plan(ctx, request))
	}
	listing := func(one run.LocalSide) run.Listing {
		upgrade := run.Upgrade{Target: request.Target, Spec: one.Spec, Flags: withoutCluster(request.Flags)}
		upgrade.Flags.AllowUnreleased = true
		return run.Listing{Entries: []run.Entry{{Member: run.Member{Upgrade: upgrade}}}}
	}
	var base run.Listing
	if !isNew {
		base = listing(request.Old)
	}
	results, err := guardedPlanner(guard).Change(ctx, base, listing(request.New), 1, func(plan.Release) {})
	if err != nil {
		return err
	}
	return out.deliver(ctx, results...)
}
