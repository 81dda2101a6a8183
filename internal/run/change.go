package run

import (
	"cmp"
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/repo/chartdir"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Listing is the releases of one side of a pull request, from any source.
type Listing struct {
	Entries []Entry
	// Complete returns the entries at these positions with all that a render needs. A source may leave costly work to it.
	Complete func(ctx context.Context, positions []int) []Entry
	// Broken says, by environment, why the base could not be listed.
	Broken map[string]error
}

// Entry is a member as far as its source has worked it out.
type Entry struct {
	Member
	// Outline says that the member has only its identity, its needs, and its chart if that is on disk.
	// Inputs stands for what it is made from and does not show; for an outline it is empty if the source cannot tell.
	Outline bool
	Inputs  string
	// Unselected says that a selector leaves it out.
	Unselected bool
	Err        error
}

// pair is one release on the two sides. Either may lack it.
type pair struct {
	old, next *Entry
	// oldPosition and position are those in the listings.
	oldPosition, position int
	attempt               attempt
	// planned says that its inputs differ, or may. consulted says that only its CRDs are wanted.
	planned, consulted bool

	from, to rendering
}

// entry returns the head's, or else the base's.
func (r *pair) entry() *Entry { return cmp.Or(r.next, r.old) }

func (r *pair) wasInstalled() bool { return r.old != nil && !r.old.Absent }

// cluster names where the release goes. Each environment is deployed by itself.
func (r *pair) cluster() [2]string {
	return [2]string{r.entry().Environment, r.entry().Cluster.Context}
}

// change is a pull request on its way to plans.
type change struct {
	*Planner
	baseListing, headListing Listing
	// pairs starts with the head's releases, in their order. Those that only the base has follow.
	pairs []*pair
	// definers are the few pairs with a CRD on a side, as of the last findDefiners.
	definers []*pair
	batch    batch
	groups   memo.Map[*chartdir.Chart, chartdir.Groups]
}

// Change plans a pull request with no cluster: what the base lists stands for what is deployed. The results are in the
// order of Batch, and end with the releases that the head no longer lists. Their Member counts the head's entries,
// and then the base's.
func (p *Planner) Change(ctx context.Context, base, head Listing, concurrency int, done func(plan.Release)) ([]Result, error) {
	members := make([]Member, len(head.Entries))
	for i, entry := range head.Entries {
		members[i] = entry.Member
	}
	b, err := newBatch(p, members, concurrency)
	if err != nil {
		return nil, err
	}
	c := &change{Planner: p, baseListing: base, headListing: head, pairs: paired(base, head, p.loader.Base()), batch: b}
	c.plan(ctx, c.differing(ctx, c.pairs))
	// What a source could not tell in outline may turn out to be the same.
	differing := c.differing(ctx, c.those(func(r *pair) bool { return r.planned }))
	for _, r := range c.pairs {
		r.planned = false
	}
	for _, r := range differing {
		r.planned = true
	}
	prepared := c.prepare(ctx)
	results := b.results(ctx, prepared, c.standing(), done)
	c.warnOfRenames(results)
	results = slices.DeleteFunc(b.listed.arrange(results), func(result Result) bool { return head.Entries[result.Member].Unselected })
	for _, r := range c.pairs[len(members):] {
		if r.planned {
			result := r.abandoned(c.baseLimits(r))
			result.Member = len(members) + r.oldPosition
			results = append(results, result)
		}
	}
	for i := range results {
		results[i].Release.Error = p.loader.Base().Plain(results[i].Release.Error)
	}
	return results, nil
}

// paired matches the releases of the two sides as Helm tells them apart, or by the objects that declare them.
func paired(base, head Listing, commit *checkout.Base) []*pair {
	type identity struct {
		environment, context string
		named                plan.Object
	}
	identify := func(e Entry) identity {
		return identity{e.Environment, e.Cluster.Context, versionless(*cmp.Or(e.DeclaredBy, &plan.Object{Namespace: e.Namespace, Name: e.Name}))}
	}
	var pairs []*pair
	named := map[identity]*pair{}
	for i, entry := range head.Entries {
		r := &pair{next: &entry, position: i}
		if err := base.Broken[entry.Environment]; err != nil {
			r.old = &Entry{Member: Member{Upgrade: Upgrade{Target: entry.Target}}, Err: err}
		}
		pairs, named[identify(entry)] = append(pairs, r), r
	}
	for i, entry := range base.Entries {
		entry.Origin.Base = commit
		if r := named[identify(entry)]; r != nil {
			r.old, r.oldPosition = &entry, i
		} else if !entry.Absent {
			pairs = append(pairs, &pair{old: &entry, oldPosition: i})
		}
	}
	for _, r := range pairs {
		r.attempt = r.entry().attempt()
	}
	return pairs
}

func (c *change) those(test func(*pair) bool) []*pair {
	return slices.DeleteFunc(slices.Clone(c.pairs), func(r *pair) bool { return !test(r) })
}

// plan marks the pairs as planned, and has their sources complete them.
func (c *change) plan(ctx context.Context, pairs []*pair) {
	_ = parallel.All(
		func() error { c.completeOld(ctx, pairs); return nil },
		func() error {
			complete(ctx, c.headListing, pairs, func(r *pair) (*Entry, int) { return r.next, r.position })
			return nil
		})
	for _, r := range pairs {
		r.planned = true
		r.attempt.Target = r.entry().Target
		r.attempt.secrets.Add(r.entry().Spec.Source.Password)
	}
}

func (c *change) completeOld(ctx context.Context, pairs []*pair) {
	complete(ctx, c.baseListing, pairs, func(r *pair) (*Entry, int) { return r.old, r.oldPosition })
}

func complete(ctx context.Context, listing Listing, pairs []*pair, sideOf func(*pair) (*Entry, int)) {
	var outlines []*Entry
	var positions []int
	for _, r := range pairs {
		if entry, position := sideOf(r); entry != nil && entry.Outline && entry.Err == nil {
			outlines, positions = append(outlines, entry), append(positions, position)
		}
	}
	if len(positions) == 0 {
		return
	}
	for i, whole := range listing.Complete(ctx, positions) {
		whole.Origin.Base, whole.Unselected = outlines[i].Origin.Base, outlines[i].Unselected
		*outlines[i] = whole
	}
}
