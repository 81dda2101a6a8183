package exitcode

import (
	"context"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"time"
)

const (
	memoryVariable   = "HELM_DIFF_MAX_MEMORY"
	defaultMemoryMiB = 2048
	// Twice what the deepest recursion needs that Go's templates allow.
	stackMiB = 256
)

// watchMemory reports when the process outgrows its limits, which it cannot recover from by itself:
// a template that calls tpl on itself would otherwise run until the system kills it.
func watchMemory(ctx context.Context) (<-chan error, error) {
	limit := uint64(defaultMemoryMiB)
	if text := os.Getenv(memoryVariable); text != "" {
		var err error
		if limit, err = strconv.ParseUint(text, 10, 32); err != nil || limit == 0 {
			return nil, fmt.Errorf("%s is %q; give a number of MiB, such as 4096", memoryVariable, text)
		}
	}
	// A few hundred samples tell what has filled the heap, and cost a run nothing.
	runtime.MemProfileRate = int(limit << 20 / 256)
	// A stack goes on growing while the run ends. Go's own limit would turn the refusal into an abort.
	debug.SetMaxStack(math.MaxInt32)
	exhausted := make(chan error, 1)
	go func() {
		samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(50 * time.Millisecond):
			}
			metrics.Read(samples)
			heap, stack := samples[0].Value.Uint64()>>20, samples[1].Value.Uint64()>>20
			if stack > stackMiB {
				exhausted <- stackError()
				return
			}
			if heap > limit {
				exhausted <- heapError(limit)
				return
			}
		}
	}()
	return exhausted, nil
}
