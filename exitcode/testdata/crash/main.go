// Command crash fails, under exitcode.Run, in the way that its argument names.
package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/exitcode"
	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
)

func main() { os.Exit(exitcode.Run(job)) }

func job(ctx context.Context) exitcode.Outcome {
	switch os.Args[1] {
	case "finished":
		return exitcode.Finished
	case "changes":
		return exitcode.Changes
	case "findings":
		return exitcode.Findings
	case "failed":
		return exitcode.Failed
	case "panic":
		panic("a secret canary")
	case "panic-within-deadline":
		_, _ = deadline.Within(ctx, time.Hour, func(context.Context) (int, error) { panic("a secret canary") })
	case "panic-in-worker":
		_, _ = deadline.Within(ctx, time.Hour, func(context.Context) (int, error) {
			iter.ForEach([]int{1}, func(*int) { panic("a secret canary") })
			return 0, nil
		})
	case "panic-elsewhere":
		go func() { panic("elsewhere") }()
	case "goexit":
		runtime.Goexit()
	case "stack-overflow":
		debug.SetMaxStack(1 << 20)
		recurse(0)
	case "endless-recursion":
		recurse(0)
	case "map-write":
		shared := map[int]int{}
		for range 4 {
			go func() {
				for i := 0; ; i++ {
					shared[i%1000] = i
				}
			}()
		}
	case "out-of-memory":
		fmt.Println(len(make([]byte, 1<<46)))
	case "wait":
		fmt.Println("ready")
	}
	time.Sleep(time.Minute)
	return exitcode.Finished
}

func recurse(depth int) int { return recurse(depth+1) + 1 }
