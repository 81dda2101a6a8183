package planner

import (
	"cmp"
	"context"
	"fmt"

	"github.com/sourcegraph/conc"
	"github.com/sourcegraph/conc/pool"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/check"
)

// The client bounds the requests in flight; this only bounds the goroutines that wait for it.
const workers = 32

// together runs the tasks at once. Of their errors it returns the first in their order, not in time, so
// that one input always gives one message.
func together(tasks ...func() error) error {
	failures := make([]error, len(tasks))
	var running conc.WaitGroup
	for i, task := range tasks {
		running.Go(func() { failures[i] = task() })
	}
	running.Wait()
	return cmp.Or(failures...)
}

// eachStep visits the steps concurrently, and stops at the first error.
func eachStep(ctx context.Context, steps []*check.Step, visit func(context.Context, *check.Step) error) error {
	group := pool.New().WithMaxGoroutines(workers).WithContext(ctx).WithCancelOnError().WithFirstError()
	for _, step := range steps {
		group.Go(func(ctx context.Context) error {
			if err := visit(ctx, step); err != nil {
				return fmt.Errorf("%s: %w", diff.Name(step.Object()), err)
			}
			return nil
		})
	}
	return group.Wait()
}
