package exitcode

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"runtime"
)

// watchedVariable tells the program that a copy of itself waits for it.
const watchedVariable = "HELM_DIFF2_WATCHED"

// statusWatchedChanges is how a watched process says 2, so that its watcher can tell that from a crash.
const statusWatchedChanges = 102

// crashesWithTwo reports whether Go ends a crash with status 2 whatever it is told. Windows has no
// SIGABRT, and the first process of a container cannot die by a signal of its own.
func crashesWithTwo() bool { return runtime.GOOS == "windows" || os.Getpid() == 1 }

// runWatched runs this program again as a child, and returns the status that its end deserves.
func runWatched() int {
	signals := caughtSignals()
	self, err := os.Executable()
	child := &exec.Cmd{
		Path: self, Args: os.Args, Env: append(os.Environ(), watchedVariable+"=true"),
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
	}
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "Error: helm-diff2 cannot start its own program again:", err)
		return statusError
	}
	go func() {
		for caught := range signals {
			_ = child.Process.Signal(caught) // On Windows this fails, and the console tells the child itself.
		}
	}()
	_ = child.Wait() // The state says all.
	switch status := child.ProcessState.ExitCode(); {
	case status == statusWatchedChanges:
		return statusChanges
	case status == statusChanges || status < 0 || status > math.MaxUint8:
		return statusCrash
	default:
		return status
	}
}
