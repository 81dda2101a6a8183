package gitops

import (
	"sync"

	"github.com/helm-diff2/helm-diff2/internal/support/memo"
)

// Shared keeps what depends on content alone, so that it is worked out once for both sides. A nil one keeps nothing.
type Shared struct {
	results memo.Map[sharedKey, any]
	// read holds the paths of the working tree that may differ from the base, and that either side has read.
	read sync.Map
}

type sharedKey struct{ work, input string }

// Once returns the result of some work on an input. Others get the same value, so nobody may change it.
func Once[Result any](s *Shared, work, input string, compute func() (Result, error)) (Result, error) {
	if s == nil {
		return compute()
	}
	result, err := s.results.Get(sharedKey{work, input}, func() (any, error) { return compute() })
	typed, _ := result.(Result)
	return typed, err
}
