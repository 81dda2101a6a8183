package memo

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
)

func TestWaitersOutliveAFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var values RetryMap[string, int]
		failure, fail := errors.New("cancelled"), make(chan struct{})
		go func() {
			_, err := values.Get(t.Context(), "key", func() (int, error) { <-fail; return 0, failure })
			assert.ErrorIs(t, err, failure)
		}()
		synctest.Wait()

		computed, got := 0, make(chan int)
		for range 2 {
			go func() {
				value, err := values.Get(t.Context(), "key", func() (int, error) { computed++; return 7, nil })
				assert.NoError(t, err)
				got <- value
			}()
		}
		synctest.Wait()
		assert.Zero(t, computed, "only one caller computes at a time")

		close(fail)
		assert.Equal(t, []int{7, 7}, []int{<-got, <-got})
		assert.Equal(t, 1, computed)
	})
}

func TestACancelledCallerStopsWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var values RetryMap[string, int]
		finish := make(chan struct{})
		defer close(finish)
		slow := func() (int, error) { <-finish; return 7, t.Context().Err() }
		go func() { _, _ = values.Get(t.Context(), "key", slow) }()
		synctest.Wait()

		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := values.Get(ctx, "key", slow)
		assert.ErrorIs(t, err, context.Canceled)
	})
}
