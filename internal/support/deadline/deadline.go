// Package deadline stops waiting for work that cannot be cancelled: a template, a post-renderer, a
// download or a credential plugin.
package deadline

import (
	"context"
	"fmt"
	"time"

	"github.com/sourcegraph/conc/panics"
)

// ExceededError says that the work took longer than --timeout.
type ExceededError struct{ Timeout time.Duration }

func (e *ExceededError) Error() string {
	return fmt.Sprintf("timed out after %s: the cluster, a repository or a helper program does not answer; "+
		"if it is only slow, raise --timeout", e.Timeout)
}

// Within returns the work's result, or an error as soon as ctx ends or the timeout, if any, has passed.
func Within[T any](ctx context.Context, timeout time.Duration, work func(context.Context) (T, error)) (T, error) {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, &ExceededError{Timeout: timeout})
		defer cancel()
	}
	var result, none T
	var err error
	// A panic is carried to the goroutine that waits, where exitcode reports it.
	done := make(chan *panics.Recovered, 1)
	go func() { done <- panics.Try(func() { result, err = work(ctx) }) }()
	select {
	case panicked := <-done:
		if panicked != nil {
			panic(panicked)
		}
		if err == nil || ctx.Err() == nil {
			return result, err
		}
	case <-ctx.Done():
	}
	return none, context.Cause(ctx)
}
