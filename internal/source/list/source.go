package list

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
)

// Source is the FILE of `batch`.
type Source struct{}

// Register adds no flag.
func (Source) Register(*pflag.FlagSet) {}

// Choose takes the command's arguments.
func (Source) Choose(args []string) (source.Choice, error) { return source.Choice{Paths: args}, nil }

// Read returns the releases of the file.
func (Source) Read(ctx context.Context, request source.Request, flags cmdline.Reader) (source.Batch, error) {
	path := request.Path
	if request.Base != nil {
		return flags.BothSides(ctx, request, func(context.Context) (head, base source.Listing) { return Sides(path, request.Head, *request.Base) })
	}
	head, err := flags.Head(ctx, request, func(context.Context) ([]source.Release, error) {
		if err := request.Head.Guard.Check(path, ""); err != nil {
			return nil, err
		}
		return Read(path)
	})
	return source.Batch{Head: head, Whole: true}, err
}
