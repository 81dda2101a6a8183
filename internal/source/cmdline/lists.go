package cmdline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
)

// Head returns the units of the working tree's releases. Any that cannot be read is an error.
func (r Reader) Head(ctx context.Context, request source.Request, read func(context.Context) ([]source.Release, error)) (source.List, error) {
	releases, err := deadline.Within(ctx, request.Like.Timeout, read)
	if err != nil {
		return source.List{}, err
	}
	units := r.units(releases, request.Head)
	for _, unit := range units {
		if unit.Err != nil {
			return source.List{}, fmt.Errorf("release %s: %w", unit.Name, unit.Err)
		}
	}
	return source.List{Units: units}, listedOnce(units)
}

// BothSides returns the units of a pull request. One that cannot be read fails alone.
func (r Reader) BothSides(ctx context.Context, request source.Request, list func(context.Context) (head, base source.Listing)) (source.Batch, error) {
	type listings struct{ head, base source.Listing }
	both, err := deadline.Within(ctx, request.Like.Timeout, func(ctx context.Context) (both listings, _ error) {
		both.head, both.base = list(ctx)
		return both, context.Cause(ctx)
	})
	if err != nil {
		return source.Batch{}, err
	}
	if err := plannable(both.head, both.base); err != nil {
		return source.Batch{}, err
	}
	head, base := r.list(both.head, request.Head, request.Like.Timeout), r.list(both.base, *request.Base, request.Like.Timeout)
	return source.Batch{Head: head, Base: &base}, listedOnce(head.Units)
}

func (r Reader) units(releases []source.Release, at source.Checkout) []source.Unit {
	units := make([]source.Unit, len(releases))
	for i, release := range releases {
		units[i] = r.Unit(release, at)
	}
	return units
}

func (r Reader) list(listing source.Listing, at source.Checkout, timeout time.Duration) source.List {
	outlines := r.units(listing.Releases, at)
	complete := func(ctx context.Context, positions []int) []source.Unit {
		whole, err := deadline.Within(ctx, timeout, func(ctx context.Context) ([]source.Release, error) { return listing.Complete(ctx, positions), nil })
		if err == nil {
			return r.units(whole, at)
		}
		failed := make([]source.Unit, len(positions))
		for i, position := range positions {
			failed[i] = outlines[position]
			failed[i].Err = err
		}
		return failed
	}
	return source.List{Units: outlines, Complete: complete, Broken: listing.Broken}
}

func listedOnce(units []source.Unit) error {
	listed := map[source.ID]bool{}
	for _, unit := range units {
		if listed[unit.ID()] {
			return fmt.Errorf("the release %s/%s is listed twice; take one out", unit.Namespace, unit.Name)
		}
		listed[unit.ID()] = true
	}
	return nil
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
