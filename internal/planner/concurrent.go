package planner

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/check"
)

// The client bounds the requests in flight; this only bounds the goroutines that wait for it.
const workers = 32

// memo computes each value once, however many ask at the same time.
type memo[T any] struct{ entries sync.Map }

func (m *memo[T]) get(key any, compute func() (T, error)) (T, error) {
	entry, _ := m.entries.LoadOrStore(key, sync.OnceValues(compute))
	once, _ := entry.(func() (T, error))
	return once()
}

// together runs the tasks at once. Of their errors it returns the first in their order, not in time, so
// that one input always gives one message.
func together(tasks ...func() error) error {
	failures := make([]error, len(tasks))
	var running sync.WaitGroup
	for i, task := range tasks[1:] {
		running.Go(func() { failures[i+1] = task() })
	}
	failures[0] = tasks[0]()
	running.Wait()
	return cmp.Or(failures...)
}

// eachStep visits the steps concurrently, and stops at the first error.
func eachStep(ctx context.Context, steps []*check.Step, visit func(context.Context, *check.Step) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for _, step := range steps {
		group.Go(func() error {
			if err := visit(ctx, step); err != nil {
				return fmt.Errorf("%s: %w", diff.Name(step.Object()), err)
			}
			return nil
		})
	}
	return group.Wait()
}
