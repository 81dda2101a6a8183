package helmfile

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
)

// pullRequest is both sides of a helmfile. A release is completed on both at once, as only the two together tell which
// of its values differ by chance.
type pullRequest struct {
	head, base completing
	mutex      sync.Mutex
}

// completing is a side with the releases that have been completed so far.
type completing struct {
	listed
	whole map[releaseKey]*source.Release
}

// List returns the releases of both sides in outline.
func (o Options) List(ctx context.Context, head, base source.Checkout) (headListing, baseListing source.Listing) {
	pr := &pullRequest{}
	o.underBase = true
	pr.head.whole, pr.base.whole = map[releaseKey]*source.Release{}, map[releaseKey]*source.Release{}
	_ = parallel.All(
		func() error { pr.head.listed = o.list(ctx, head); return nil },
		func() error { pr.base.listed = o.list(ctx, base); return nil })
	pr.excuseUnevaluated(sync.OnceValues(func() ([]string, error) { return base.Base.Changed(ctx, func(string) bool { return true }) }))
	return pr.listing(&pr.head), pr.listing(&pr.base)
}

func (pr *pullRequest) listing(c *completing) source.Listing {
	complete := func(ctx context.Context, positions []int) []source.Release {
		keys := mapped(positions, func(position int) releaseKey { return c.outlines[position].key() })
		pr.mutex.Lock()
		defer pr.mutex.Unlock()
		pr.complete(ctx, keys)
		return mapped(keys, func(key releaseKey) source.Release { return *c.whole[key] })
	}
	return source.Listing{Releases: c.releases, Complete: complete, Broken: c.broken, Empty: c.empty}
}

func (pr *pullRequest) complete(ctx context.Context, keys []releaseKey) {
	keys = slices.DeleteFunc(slices.Clone(keys), func(key releaseKey) bool { return pr.head.whole[key] != nil || pr.base.whole[key] != nil })
	_ = parallel.All(
		func() error { pr.head.add(ctx, keys); return nil },
		func() error { pr.base.add(ctx, keys); return nil })
	differing := map[string][]*sampledPair{}
	for _, key := range keys {
		if pr.head.whole[key] == nil || pr.base.whole[key] == nil {
			continue
		}
		if pair, differs := newSampledPair(pr.head.sampled(key), pr.base.sampled(key)); differs {
			differing[key.environment] = append(differing[key.environment], pair)
		}
	}
	iter.ForEach(slices.Collect(maps.Values(differing)), func(pairs *[]*sampledPair) { pr.alignVolatile(ctx, *pairs) })
}

// add completes those of the releases that this side has in outline.
func (c *completing) add(ctx context.Context, keys []releaseKey) {
	var positions []int
	for _, key := range keys {
		if i, has := c.positions[key]; has && c.releases[i].Outline && c.releases[i].Err == nil {
			positions = append(positions, i)
		} else if has {
			c.whole[key] = &c.releases[i]
		}
	}
	for i, release := range c.complete(ctx, c.outlines, positions) {
		c.whole[c.outlines[positions[i]].key()] = &release
	}
}

func (c *completing) sampled(key releaseKey) sampled {
	return sampled{outline: c.outlines[c.positions[key]], whole: c.whole[key]}
}
