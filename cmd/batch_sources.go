package cmd

import (
	"cmp"
	"context"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
	"github.com/helm-diff2/helm-diff2/internal/source/entries"
	"github.com/helm-diff2/helm-diff2/internal/source/helmfile"
	"github.com/helm-diff2/helm-diff2/internal/source/list"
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
	return []batchSource{
		list.Source{},
		&helmfile.Source{},
		&entries.Source{},
	}
}

// chosenSource is one that the command line names.
type chosenSource struct {
	batchSource
	source.Choice
}

// chosenSources returns those that the command line names, and the first misuse of the flags of any.
func chosenSources(sources []batchSource, args []string) (chosen []chosenSource, misuse error) {
	for _, s := range sources {
		choice, err := s.Choose(args)
		if len(choice.Names) > 0 {
			chosen = append(chosen, chosenSource{s, choice})
		}
		misuse = cmp.Or(misuse, err)
	}
	return chosen, misuse
}
