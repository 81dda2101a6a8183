// Package exitcode turns the outcome of a run into an exit status, and sees to it that no panic,
// runtime abort or signal can pass for "changes present".
package exitcode

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/sourcegraph/conc/panics"
)

// Outcome is how a run ended.
type Outcome int

// The outcomes. The zero value is Failed, so that a forgotten outcome is never a success.
const (
	// Failed means that there is no trustworthy answer: status 1.
	Failed Outcome = iota
	// Finished is status 0.
	Finished
	// Changes means that the whole report was written and something would change: status 2.
	Changes
	// Findings means that a finding reached the threshold of --fail-on: status 3.
	Findings
)

const (
	statusError    = 1
	statusChanges  = 2
	statusFindings = 3
	statusBug      = 70
	statusSignal   = 128
	statusCrash    = 134
)

// How long a cancelled job has to remove its temporary files.
const grace = time.Second

func (o Outcome) status() int {
	switch o {
	case Finished:
		return 0
	case Changes:
		return statusChanges
	case Findings:
		return statusFindings
	default:
		return statusError
	}
}

// Run runs the job and returns the status to exit with. It changes how the whole process handles
// signals and crashes, so call it once, from main. On Windows, and as the first process of a container,
// it starts the program again and runs the job there.
func Run(job func(context.Context) Outcome) int {
	// Go exits with 2 on a panic in any goroutine, a stack overflow, a concurrent map write and when it
	// is out of memory. This makes them die by SIGABRT.
	debug.SetTraceback("crash")
	forbidCoreFiles()
	_, watched := os.LookupEnv(watchedVariable)
	if !watched && crashesWithTwo() {
		return runWatched()
	}
	_ = os.Unsetenv(watchedVariable) // helmfile starts this program again, and is no watcher.
	status := runGuarded(job)
	if watched && status == statusChanges {
		return statusWatchedChanges
	}
	return status
}

func caughtSignals() <-chan os.Signal {
	// With a listener, a write to a closed pipe fails with an error that the job can report.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT)
	// Listening would undo nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
	return signals
}

func runGuarded(job func(context.Context) Outcome) int {
	signals := caughtSignals()
	defer killLastChildren()

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	exhausted, err := watchMemory(ctx)
	if err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		return statusError
	}
	done := make(chan int, 1)
	go func() { runRecovering(ctx, job, done) }()

	status := statusError
	select {
	case status = <-done:
		return status
	case err := <-exhausted:
		fmt.Fprintln(os.Stderr, "Error:", err)
	case caught := <-signals:
		number, _ := caught.(syscall.Signal)
		status = statusSignal + int(number)
	}
	cancel()
	killChildren()
	select {
	case <-done:
	case <-time.After(grace):
	}
	return status
}

// killLastChildren also keeps new ones from starting before the process exits: a request that waits for a credential
// plugin runs it again as soon as it is killed.
func killLastChildren() {
	syscall.ForkLock.Lock()
	killChildren()
	time.AfterFunc(time.Second, syscall.ForkLock.Unlock)
}

func runRecovering(ctx context.Context, job func(context.Context) Outcome, done chan<- int) {
	status := statusBug
	defer func() {
		if value := recover(); value != nil {
			reportBug(value, debug.Stack())
		}
		done <- status
	}()
	status = job(ctx).status()
}

func reportBug(value any, stack []byte) {
	// Each goroutine that waited for the one that panicked has wrapped the value once more.
	for relayed, ok := value.(*panics.Recovered); ok; relayed, ok = value.(*panics.Recovered) {
		value, stack = relayed.Value, relayed.Stack
	}
	// Only the runtime's own messages are sure to hold no secret.
	cause := fmt.Sprintf("a value of type %T", value)
	if err, ok := value.(runtime.Error); ok {
		cause = err.Error()
	}
	fmt.Fprintf(os.Stderr, "Error: helm-diff2 has a bug: panic with %s\n\n%s\n"+
		"Please report it, with the text above, at https://github.com/helm-diff2/helm-diff2/issues\n", cause, stack)
}
