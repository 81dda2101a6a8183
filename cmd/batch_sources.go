package cmd

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/charts"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
	"github.com/helm-diff2/helm-diff2/internal/source/entries"
	"github.com/helm-diff2/helm-diff2/internal/source/helmfile"
	"github.com/helm-diff2/helm-diff2/internal/source/list"
	"github.com/helm-diff2/helm-diff2/internal/source/settings"
	"github.com/helm-diff2/helm-diff2/internal/source/terraform"
)

// batchSource is one place that a batch can take its units from, with the flags that name it.
type batchSource interface {
	// Register adds its flags, first the one that names its paths. They are also the keys of a target in the settings file.
	Register(*pflag.FlagSet)
	// Choose says what the flags ask of it. An error counts only beside a path.
	Choose(args []string) (source.Choice, error)
	// Read returns its units. flags reads those of `upgrade` that it may give to one.
	Read(ctx context.Context, request source.Request, flags cmdline.Reader) (source.Batch, error)
}

func batchSources() []batchSource {
	flux, argocd := entries.Sources()
	return []batchSource{list.Source{}, &helmfile.Source{}, flux, argocd, &terraform.Source{}, &charts.Source{}}
}

// flagsOfSource returns the flags of one of batchSources, in their order.
func flagsOfSource(position int) (names settings.Source) {
	f := pflag.NewFlagSet("", pflag.ContinueOnError)
	f.SortFlags = false
	batchSources()[position].Register(f)
	f.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	if len(names) == 0 {
		return settings.Source{settings.ListKey}
	}
	return names
}

// sourceFlags returns those that name a source's paths.
func sourceFlags() []string {
	return slices.DeleteFunc(settingsKeys().PathKeys(), func(key string) bool { return key == settings.ListKey })
}

func dashed(names []string) (flags []string) {
	for _, name := range names {
		flags = append(flags, "--"+name)
	}
	return flags
}

// chosenSource is one file or folder that the flags name.
type chosenSource struct {
	batchSource
	// key is the flag that names it.
	key, path string
	details   []string
	guarded   bool
}

func (c chosenSource) absolute() string { return source.Release{}.Path(c.path) }

// chosenSources returns those that the flags name, each once, and the first misuse of the flags of any of them.
func chosenSources(sources []batchSource, args []string) (chosen []chosenSource, misuse error) {
	for i, s := range sources {
		choice, err := s.Choose(args)
		seen := map[string]bool{}
		for _, path := range choice.Paths {
			one := chosenSource{batchSource: s, key: flagsOfSource(i)[0], path: path, details: choice.Details, guarded: choice.Guarded}
			if misuse = cmp.Or(misuse, err); path == "" {
				misuse = cmp.Or(misuse, errors.New("a path is empty; give a file or a folder"))
			} else if !seen[one.absolute()] {
				chosen, seen[one.absolute()] = append(chosen, one), true
			}
		}
	}
	return chosen, misuse
}
