// Package charts is the source for a repository that publishes charts: each chart that changes is upgraded from the
// base, once for each set of values that it is tested with.
package charts

import (
	"context"
	"errors"
	"fmt"

	"github.com/sourcegraph/conc/iter"
	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Source is --charts.
type Source struct{ paths []string }

// Register adds its flag.
func (s *Source) Register(f *pflag.FlagSet) {
	f.StringArrayVar(&s.paths, "charts", nil, "plan each changed chart in this folder as an upgrade from --base, with its defaults and its ci/ files (repeatable)")
}

// Choose says what its flag asks for.
func (s *Source) Choose([]string) (source.Choice, error) { return source.Choice{Paths: s.paths}, nil }

// Read returns a unit for each case of each chart that changes, and one that will be skipped for each other chart.
func (s *Source) Read(ctx context.Context, request source.Request, flags cmdline.Reader) (source.Batch, error) {
	if request.Base == nil {
		return source.Batch{}, errors.New("--charts needs --base, such as --base origin/main")
	}
	dir := source.Release{}.Path(request.Path)
	head, err := find(dir, request.Head)
	if err != nil {
		return source.Batch{}, err
	}
	base, err := find(dir, *request.Base)
	if err != nil {
		return source.Batch{}, fmt.Errorf("cannot list the charts of the base: %w", err)
	}
	r := reader{Request: request, flags: flags}
	charts := iter.Map(paired(base, head), func(p *pair) comparison { return r.compare(ctx, *p) })
	batch := source.Batch{Base: &source.List{}}
	for _, c := range charts {
		for _, one := range c.cases {
			if one.next != nil {
				batch.Head.Units = append(batch.Head.Units, *one.next)
			}
			if one.old != nil {
				batch.Base.Units = append(batch.Base.Units, *one.old)
			}
		}
	}
	if len(batch.Head.Units)+len(batch.Base.Units) == 0 {
		return source.Batch{}, fmt.Errorf("%s holds no chart that can be installed, at the base either; check the path", request.Path)
	}
	batch.Remarks = func(plans []plan.Release) []source.Remark { return remarks(charts, plans) }
	return batch, context.Cause(ctx)
}
