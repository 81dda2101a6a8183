package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
)

// planChange plans the pull request that leads from --base to the working tree.
func (batch batchRun) planChange(ctx context.Context, from releaseSource) ([]run.Result, error) {
	reader, out := batch.reader, batch.reader.out
	guard, err := batch.openBase(ctx, checkout.Open, from)
	if err != nil {
		return nil, err
	}
	working, atBase := source.Checkout{Guard: guard, Private: batch.private.make}, source.Checkout{Guard: guard, Private: batch.private.make, Base: guard.Base}
	listings, err := deadline.Within(ctx, batch.helm.timeout, func(ctx context.Context) (both [2]source.Listing, _ error) {
		both[0], both[1] = from.list(ctx, batch.args, working, atBase)
		return both, context.Cause(ctx)
	})
	if err != nil {
		return nil, err
	}
	if err := plannable(listings[0], listings[1]); err != nil {
		return nil, err
	}
	reader.guard = guard
	out.own = make([]ownRules, len(listings[0].Releases)+len(listings[1].Releases))
	sides := listingReader{memberReader: reader, timeout: batch.helm.timeout}
	head := sides.read(listings[0], out.own)
	if err := listedOnce(head.Entries, func(e run.Entry) run.Member { return e.Member }); err != nil {
		return nil, err
	}
	sides.base = guard.Base
	base := sides.read(listings[1], out.own[len(head.Entries):])
	return guardedPlanner(guard).Change(ctx, base, head, batch.concurrency, batch.progress(len(head.Entries)))
}

// plannable refuses a head that cannot be listed, and a misspelt environment or selector, which finds nothing on either side.
func plannable(head, base source.Listing) error {
	if len(head.Broken) > 0 {
		return head.Broken[slices.Min(slices.Collect(maps.Keys(head.Broken)))]
	}
	for _, environment := range head.Empty {
		if !slices.Contains(base.Empty, environment) && base.Broken[environment] == nil {
			continue
		}
		if environment != "" {
			return fmt.Errorf("no release is listed for the environment %s, at the base either; check its name and the selectors", environment)
		}
		return errors.New("no release is listed, at the base either; check the file and the selectors")
	}
	return nil
}

// listingReader reads the releases of one side as the planner asks for them.
type listingReader struct {
	memberReader
	timeout time.Duration
}

// read keeps each release's own rules at its position in rules.
func (l listingReader) read(listing source.Listing, rules []ownRules) run.Listing {
	entry := func(position int, release source.Release) run.Entry {
		member, own, err := l.member(release)
		rules[position], member.Flags = own, withoutCluster(member.Flags)
		return run.Entry{Member: member, Outline: release.Outline, Inputs: release.Inputs, Unselected: release.Unselected, Err: cmp.Or(release.Err, err)}
	}
	read := run.Listing{Broken: listing.Broken}
	for i, release := range listing.Releases {
		read.Entries = append(read.Entries, entry(i, release))
	}
	read.Complete = func(ctx context.Context, positions []int) []run.Entry {
		whole, err := deadline.Within(ctx, l.timeout, func(ctx context.Context) ([]source.Release, error) { return listing.Complete(ctx, positions), nil })
		entries := make([]run.Entry, len(positions))
		for i, position := range positions {
			if err != nil {
				entries[i], entries[i].Err = read.Entries[position], err
			} else {
				entries[i] = entry(position, whole[i])
			}
		}
		return entries
	}
	return read
}
