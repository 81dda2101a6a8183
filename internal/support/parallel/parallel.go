// Package parallel runs tasks at once, and carries their errors and panics to the caller.
package parallel

import (
	"cmp"
	"context"

	"github.com/sourcegraph/conc"
	"github.com/sourcegraph/conc/pool"
)

// The cluster's client bounds the requests in flight; this only bounds the goroutines that wait for it.
const workers = 32

// All runs the tasks at once. Of their errors it returns the first in their order, not in time, so that
// one input always gives one message.
func All(tasks ...func() error) error {
	failures := make([]error, len(tasks))
	var running conc.WaitGroup
	for i, task := range tasks {
		running.Go(func() { failures[i] = task() })
	}
	running.Wait()
	return cmp.Or(failures...)
}

// Map returns the result for each item, in their order. It stops at the first error.
func Map[Item, Result any](ctx context.Context, items []Item, visit func(context.Context, Item) (Result, error)) ([]Result, error) {
	results := make([]Result, len(items))
	group := pool.New().WithMaxGoroutines(workers).WithContext(ctx).WithCancelOnError().WithFirstError()
	for i, item := range items {
		group.Go(func(ctx context.Context) (err error) {
			results[i], err = visit(ctx, item)
			return err
		})
	}
	return results, group.Wait()
}
