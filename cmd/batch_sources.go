package cmd

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/charts"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
	"github.com/helm-diff2/helm-diff2/internal/source/entries"
	"github.com/helm-diff2/helm-diff2/internal/source/helmfile"
	"github.com/helm-diff2/helm-diff2/internal/source/list"
	"github.com/helm-diff2/helm-diff2/internal/source/terraform"
)

// batchSource is one place that a batch can take its units from, with the flags that name it.
type batchSource interface {
	Register(*pflag.FlagSet)
	// Choose says what the command line asks of it. The error is for flags that need it, and do not name it.
	Choose(args []string) (source.Choice, error)
	// Read returns its units. flags reads those of `upgrade` that it may give to one.
	Read(ctx context.Context, request source.Request, flags cmdline.Reader) (source.Batch, error)
}

func batchSources() []batchSource {
	flux, argocd := entries.Sources()
	return []batchSource{list.Source{}, &helmfile.Source{}, flux, argocd, &terraform.Source{}, &charts.Source{}}
}

// chosenSource is one file or folder that the command line names.
type chosenSource struct {
	batchSource
	path    string
	details []string
	guarded bool
}

func (c chosenSource) absolute() string { return source.Release{}.Path(c.path) }

// chosenSources returns those that the command line names, each once, and the first misuse of the flags of any.
func chosenSources(sources []batchSource, args []string) (chosen []chosenSource, misuse error) {
	for _, s := range sources {
		choice, err := s.Choose(args)
		misuse = cmp.Or(misuse, err)
		seen := map[string]bool{}
		for _, path := range choice.Paths {
			one := chosenSource{batchSource: s, path: path, details: choice.Details, guarded: choice.Guarded}
			if path == "" {
				misuse = cmp.Or(misuse, errors.New("a path is empty; give a file or a folder"))
			} else if !seen[one.absolute()] {
				chosen, seen[one.absolute()] = append(chosen, one), true
			}
		}
	}
	return chosen, misuse
}
