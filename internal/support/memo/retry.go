package memo

import (
	"context"
	"sync"
)

// RetryMap keeps values by key, but no errors: an error may be its caller's alone, as when that caller
// was cancelled. The zero value is empty.
type RetryMap[Key comparable, Value any] struct{ entries sync.Map }

type retryEntry[Value any] struct {
	// turn is a lock on value that a cancelled caller can stop waiting for.
	turn  chan struct{}
	value *Value
}

// Get returns the key's value. Callers take turns to compute it, until one of them succeeds.
func (m *RetryMap[Key, Value]) Get(ctx context.Context, key Key, compute func() (Value, error)) (Value, error) {
	stored, _ := m.entries.LoadOrStore(key, &retryEntry[Value]{turn: make(chan struct{}, 1)})
	entry, _ := stored.(*retryEntry[Value])
	var none Value
	select {
	case entry.turn <- struct{}{}:
		defer func() { <-entry.turn }()
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
	if entry.value == nil {
		value, err := compute()
		if err != nil {
			return none, err
		}
		entry.value = &value
	}
	return *entry.value, nil
}
