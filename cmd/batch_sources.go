package cmd

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/spf13/pflag"

	v4 "github.com/helm-diff2/helm-diff2/internal/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/helmfile"
	"github.com/helm-diff2/helm-diff2/internal/source/list"
)

// batchSource is one place that a batch can take its releases from, with the flags that name it.
type batchSource interface {
	flagGroup
	// chosen reports whether the command line names this source. The error is for flags that need it and do not.
	chosen(args []string) (bool, error)
	// releases may keep files in the private folder, which lasts as long as the run.
	releases(ctx context.Context, args []string, private func() (string, error)) ([]source.Release, error)
}

func batchSources() []batchSource { return []batchSource{listSource{}, &helmfileSource{}} }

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
		return nil, errors.New("give either a FILE or --helmfile")
	}
	return named[0], misuse
}

type listSource struct{}

func (listSource) register(*pflag.FlagSet) {}

func (listSource) chosen(args []string) (bool, error) { return len(args) == 1, nil }

func (listSource) releases(_ context.Context, args []string, _ func() (string, error)) ([]source.Release, error) {
	return list.Read(args[0])
}

type helmfileSource struct{ options helmfile.Options }

func (h *helmfileSource) register(f *pflag.FlagSet) {
	f.StringVar(&h.options.Path, "helmfile", "", "take the releases from this helmfile, or folder of them")
	f.StringVarP(&h.options.Environment, "environment", "e", "", "the helmfile's environment")
	f.StringArrayVarP(&h.options.Selectors, "selector", "l", nil, "only the helmfile's releases with these labels (repeatable)")
}

func (h *helmfileSource) chosen([]string) (bool, error) {
	narrowed := h.options.Environment != "" || len(h.options.Selectors) > 0
	if h.options.Path == "" && narrowed {
		return false, errors.New("-e and -l need --helmfile")
	}
	return h.options.Path != "", nil
}

func (h *helmfileSource) releases(ctx context.Context, _ []string, private func() (string, error)) (_ []source.Release, err error) {
	options := h.options
	options.Helm, options.Plugins = cmp.Or(os.Getenv("HELM_BIN"), "helm"), v4.Environment().Plugins
	if options.Private, err = private(); err != nil {
		return nil, err
	}
	return options.Releases(ctx)
}
