package helmfile

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
)

// Source is --helmfile, with the flags that go with it.
type Source struct {
	options               Options
	paths, set, setString []string
}

// Register adds its flags.
func (s *Source) Register(f *pflag.FlagSet) {
	f.StringArrayVar(&s.paths, "helmfile", nil, "take the releases from this helmfile, or folder of them (repeatable)")
	f.StringArrayVarP(&s.options.Environments, "environment", "e", nil, "the helmfile's environment; each is planned (repeatable)")
	f.StringArrayVarP(&s.options.Selectors, "selector", "l", nil, "only the releases of a helmfile, Flux or Argo CD with these labels (repeatable)")
	f.StringArrayVar(&s.set, "state-values-set", nil, "the helmfile's own values as KEY=VALUE,... (repeatable)")
	f.StringArrayVar(&s.setString, "state-values-set-string", nil, "the helmfile's own string values as KEY=VALUE,... (repeatable)")
	f.StringArrayVar(&s.options.ValuesFiles, "state-values-file", nil, "the helmfile's own values from a file (repeatable)")
	f.BoolVar(&s.options.SkipDeps, "skip-deps", false, "helmfile updates no repository and builds no dependency")
}

// passedOn returns the flags that only helmfile reads.
func (s *Source) passedOn() []string {
	var flags []string
	add := func(flag string, values []string) {
		for _, value := range values {
			flags = append(flags, flag+"="+value)
		}
	}
	add("--state-values-set", s.set)
	add("--state-values-set-string", s.setString)
	return flags
}

// Choose says what its flags ask for.
func (s *Source) Choose([]string) (source.Choice, error) {
	return source.Choice{Paths: s.paths, Details: slices.Concat(s.options.Environments, s.options.Selectors)}, nil
}

// Read returns the releases of the helmfile. Under --base they are outlines.
func (s *Source) Read(ctx context.Context, request source.Request, flags cmdline.Reader) (source.Batch, error) {
	s.options.Path, s.options.Secrets = request.Path, request.Secrets
	if request.Base != nil {
		return flags.BothSides(ctx, request, func(ctx context.Context) (head, base source.Listing) {
			return s.withHelm(ctx).List(ctx, request.Head, *request.Base)
		})
	}
	head, err := flags.Head(ctx, request, func(ctx context.Context) ([]source.Release, error) {
		options := s.withHelm(ctx)
		options.Checkout, options.NeedsKubeVersion = request.Head, request.Like.Flags.DryRun == deploy.DryRunClient
		return options.Releases(ctx)
	})
	return source.Batch{Head: head, Whole: len(s.options.Selectors) == 0}, err
}

func (s *Source) withHelm(ctx context.Context) Options {
	options, environment := s.options, v4.Environment()
	options.Flags = s.passedOn()
	options.Helm, options.Plugins = cmp.Or(os.Getenv("HELM_BIN"), "helm"), environment.Plugins
	version, _ := helm.Caller(ctx, options.Helm, environment.CacheDir) // helmfile then asks, and tells of the failure.
	options.HelmVersion = version.Version
	return options
}
