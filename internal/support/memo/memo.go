// Package memo computes each value once, however many ask for it at the same time.
package memo

import "sync"

// Map keeps values, and errors too, by key. The zero value is empty.
type Map[Key comparable, Value any] struct{ entries sync.Map }

// Get returns the key's value, which only the first caller computes.
func (m *Map[Key, Value]) Get(key Key, compute func() (Value, error)) (Value, error) {
	entry, _ := m.entries.LoadOrStore(key, sync.OnceValues(compute))
	once, _ := entry.(func() (Value, error))
	return once()
}
