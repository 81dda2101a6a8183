package cmd

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/helmfile"
	"github.com/helm-diff2/helm-diff2/internal/source/list"
)

// batchSource is one place that a batch can take its releases from, with the flags that name it.
type batchSource interface {
	flagGroup
	// chosen reports whether the command line names this source. The error is for flags that need it and do not.
	chosen(args []string) (bool, error)
	// names tells the list that the command line names from any other.
	names(args []string) []string
	plan(ctx context.Context, batch batchRun) ([]run.Result, error)
}

// releaseSource is one whose releases are the arguments of Helm's command line.
type releaseSource interface {
	batchSource
	// selects reports whether the flags leave out some of its releases.
	selects() bool
	// releases returns all in full, for a cluster. list returns the two sides of a pull request.
	releases(ctx context.Context, args []string, at source.Checkout) ([]source.Release, error)
	list(ctx context.Context, args []string, head, base source.Checkout) (headListing, baseListing source.Listing)
}

func batchSources() []batchSource {
	return []batchSource{listSource{}, &helmfileSource{}, &gitopsSource{}}
}

func chooseSource(sources []batchSource, args []string) (batchSource, error) {
	var named []batchSource
	var misuse error
	for _, s := range sources {
		chosen, err := s.chosen(args)
		if chosen {
			named = append(named, s)
		}
		misuse = cmp.Or(misuse, err)
	}
	if len(named) != 1 {
		return nil, errors.New("give exactly one of a FILE, --helmfile, --flux and --argocd")
	}
	return named[0], misuse
}

type listSource struct{}

func (listSource) register(*pflag.FlagSet) {}

func (listSource) chosen(args []string) (bool, error) { return len(args) == 1, nil }

func (listSource) names(args []string) []string {
	if len(args) == 0 {
		return nil
	}
	return []string{source.Release{}.Path(args[0])}
}

func (listSource) releases(_ context.Context, args []string, at source.Checkout) ([]source.Release, error) {
	if err := at.Guard.Check(args[0], ""); err != nil {
		return nil, err
	}
	return list.Read(args[0])
}

func (listSource) list(_ context.Context, args []string, head, base source.Checkout) (_, _ source.Listing) {
	return list.Sides(args[0], head, base)
}

func (l listSource) plan(ctx context.Context, batch batchRun) ([]run.Result, error) {
	return batch.planReleases(ctx, l)
}

func (listSource) selects() bool { return false }

type helmfileSource struct {
	options        helmfile.Options
	set, setString []string
}

func (h *helmfileSource) register(f *pflag.FlagSet) {
	f.StringVar(&h.options.Path, "helmfile", "", "take the releases from this helmfile, or folder of them")
	f.StringArrayVarP(&h.options.Environments, "environment", "e", nil, "the helmfile's environment; each is planned (repeatable)")
	f.StringArrayVarP(&h.options.Selectors, "selector", "l", nil, "only the helmfile's releases with these labels (repeatable)")
	f.StringArrayVar(&h.set, "state-values-set", nil, "the helmfile's own values as KEY=VALUE,... (repeatable)")
	f.StringArrayVar(&h.setString, "state-values-set-string", nil, "the helmfile's own string values as KEY=VALUE,... (repeatable)")
	f.StringArrayVar(&h.options.ValuesFiles, "state-values-file", nil, "the helmfile's own values from a file (repeatable)")
	f.BoolVar(&h.options.SkipDeps, "skip-deps", false, "helmfile updates no repository and builds no dependency")
}

// passedOn returns the flags that only helmfile reads.
func (h *helmfileSource) passedOn() []string {
	var flags []string
	add := func(flag string, values []string) {
		for _, value := range values {
			flags = append(flags, flag+"="+value)
		}
	}
	add("--state-values-set", h.set)
	add("--state-values-set-string", h.setString)
	return flags
}

func (h *helmfileSource) chosen([]string) (bool, error) {
	switch {
	case h.options.Path != "":
		return true, nil
	case len(h.options.Environments) > 0 || len(h.options.Selectors) > 0:
		return false, errors.New("-e and -l need --helmfile")
	case len(h.passedOn()) > 0 || len(h.options.ValuesFiles) > 0 || h.options.SkipDeps:
		return false, errors.New("--skip-deps and the --state-values flags need --helmfile")
	}
	return false, nil
}

func (h *helmfileSource) names([]string) []string {
	if h.options.Path == "" {
		return nil
	}
	return slices.Concat([]string{source.Release{}.Path(h.options.Path)}, h.options.Environments, h.options.Selectors)
}

func (h *helmfileSource) plan(ctx context.Context, batch batchRun) ([]run.Result, error) {
	like, _, err := batch.reader.member(source.Release{Name: "any"})
	if err != nil {
		return nil, err
	}
	h.options.NeedsKubeVersion = like.Flags.DryRun == simulate.DryRunClient
	return batch.planReleases(ctx, h)
}

func (h *helmfileSource) selects() bool { return len(h.options.Selectors) > 0 }

func (h *helmfileSource) releases(ctx context.Context, _ []string, at source.Checkout) ([]source.Release, error) {
	options := h.withHelm(ctx)
	options.Checkout = at
	return options.Releases(ctx)
}

func (h *helmfileSource) list(ctx context.Context, _ []string, head, base source.Checkout) (_, _ source.Listing) {
	return h.withHelm(ctx).List(ctx, head, base)
}

func (h *helmfileSource) withHelm(ctx context.Context) helmfile.Options {
	options, environment := h.options, v4.Environment()
	options.Flags = h.passedOn()
	options.Helm, options.Plugins = cmp.Or(os.Getenv("HELM_BIN"), "helm"), environment.Plugins
	version, _ := helm.Caller(ctx, options.Helm, environment.CacheDir) // helmfile then asks, and tells of the failure.
	options.HelmVersion = version.Version
	return options
}
