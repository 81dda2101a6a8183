package cmd

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	byhelm "github.com/helm-diff2/helm-diff2/internal/deploy/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/load"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
	"github.com/helm-diff2/helm-diff2/plan"
)

type localFlags struct {
	planFlags
	base baseFlag
	// spec holds what both sides share.
	spec      side.Spec
	old, next sideFlags
	operation deploy.Flags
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
	}, append(planVariables(), policyVariable(), imagesVariable(), variable{"HELM_DIFF_CRDS_FROM", "crds-from", strings.TrimSpace}),
		&flags, &flags.base, &flags.old, &flags.next, registers(flags.registerShared))
	command.Flags().StringVar(&flags.name, "release", "release", "name of the release to render")
	command.Flags().BoolVar(&flags.operation.IncludeCRDs, "include-crds", false, "compare the charts' crds/ too")
	command.Flags().BoolVar(&flags.operation.NoHooks, "no-hooks", false, "leave out hooks")
	return a.savesPlans(command, &flags.planFlags, func(args []string) subject {
		return subject{release: flags.name, details: args, operation: plan.Compare}
	})
}

// registerShared adds the flags that hold for both sides.
func (l *localFlags) registerShared(f *pflag.FlagSet) {
	cmdline.RegisterRender(f, &l.spec)
	cmdline.RegisterChart(f, &l.spec.Source)
	cmdline.RegisterCRDsFrom(f, &l.spec)
	cmdline.RegisterAdmission(f, &l.operation.Admission)
	cmdline.RegisterCheckImages(f, &l.operation.Checks)
}

// planChange plans the chart as a batch of one.
func (l *localFlags) planChange(ctx context.Context, request run.Local, out *output) error {
	private, path := newPrivateFolder(), request.New.Source.Chart
	defer private.remove()
	guard, err := l.base.open(ctx, path, private, request.Timeout, out.comments)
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
	if request.Old.Values.Files, err = l.old.keepingPipes(request.Old.Values.Files, private); err != nil {
		return err
	}
	var results []run.Result
	if request.New.Rendered {
		if request.Old.Source.Chart = guard.Base.Path(path); isNew(path, guard) {
			request.Old.Source.Chart = os.DevNull
		}
		results, err = out.planRendered(ctx, newTools(guard), request)
	} else {
		read := func(ctx context.Context, before *checkout.Guard) (source.Batch, source.Tools, error) {
			if addsValues(ctx, request.Old.Values.Files, guard) {
				return source.Batch{}, source.Tools{}, nil
			}
			return batchOfOne(request, before), newTools(before), nil
		}
		options := run.BatchOptions{Concurrency: 1, RenderAll: rendersAll(), Earlier: earlier(private, request.Timeout, out, read)}
		results, err = out.planBatch(ctx, out.commandLine(), newTools(guard), batchOfOne(request, guard), options)
	}
	if err != nil {
		return err
	}
	return out.deliver(ctx, results...)
}

func isNew(path string, guard *checkout.Guard) bool {
	return fileExists(path) && source.Checkout{Base: guard.Base, Guard: guard}.Lacks(path)
}

// addsValues reports whether one of the values files is new, and no old one under another name. A chart that does not
// render without it is then not broken, but deployed to one more place.
func addsValues(ctx context.Context, files []string, guard *checkout.Guard) bool {
	if !slices.ContainsFunc(files, func(file string) bool { return isNew(file, guard) }) {
		return false
	}
	renamed, err := guard.Base.Renamed(ctx)
	return err == nil && !slices.ContainsFunc(files, func(file string) bool { return slices.Contains(renamed, checkout.Physical(file)) })
}

func batchOfOne(request run.Local, guard *checkout.Guard) source.Batch {
	listOf := func(one run.LocalSide, commit *checkout.Base) source.List {
		unit := source.Unit{Target: request.Target, Deployer: byhelm.CommandLine{}, Flags: cmdline.WithoutCluster(request.Flags)}
		unit.Input, unit.Fingerprint = load.Input{Spec: one.Spec, Origin: load.Origin{Base: commit}}, cmdline.FlagsAndFiles
		unit.Flags.AllowUnreleased = true
		return source.List{Units: []source.Unit{unit}}
	}
	var base source.List
	if !isNew(request.New.Source.Chart, guard) {
		base = listOf(request.Old, guard.Base)
	}
	return source.Batch{Head: listOf(request.New, nil), Base: &base}
}
