package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// sample is the wall time of a command, the CPU time of all its processes, and the peak memory of the largest.
type sample struct{ Seconds, CPU, MiB float64 }

// String is empty for a command that was not run.
func (s sample) String() string {
	if s == (sample{}) {
		return ""
	}
	return fmt.Sprintf("%.2f s, %.2f s of CPU, %.0f MiB", s.Seconds, s.CPU, s.MiB)
}

// measure runs one command and prints its sample. It is a process of its own because Linux starts a
// child's peak memory at its parent's, and the parent here holds a proxy.
func measure(words []string) error {
	command := exec.Command(words[0], words[1:]...)
	var complaint strings.Builder
	command.Stderr = &complaint
	start := time.Now()
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s: %w: %s", words, err, complaint.String())
	}
	s := sample{Seconds: time.Since(start).Seconds(), CPU: (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()}
	if usage, ok := command.ProcessState.SysUsage().(*syscall.Rusage); ok {
		if s.MiB = float64(usage.Maxrss) / 1024; runtime.GOOS == "darwin" {
			s.MiB /= 1024
		}
	}
	return json.NewEncoder(os.Stdout).Encode(s)
}

// medians runs the commands in turn, so that whatever else the machine does falls on all alike. A first round, which
// fills caches, does not count. A nil command gets the zero sample.
func (l *lab) medians(runs int, by route, commands ...command) ([]sample, error) {
	samples := make([][]sample, len(commands))
	for range 1 + runs {
		for i, c := range commands {
			s, err := l.time(c, by)
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], s)
		}
	}
	medians := make([]sample, len(commands))
	for i := range commands {
		medians[i] = median(samples[i][1:])
	}
	return medians, nil
}

func median(samples []sample) sample {
	var seconds, cpu, mib []float64
	for _, s := range samples {
		seconds, cpu, mib = append(seconds, s.Seconds), append(cpu, s.CPU), append(mib, s.MiB)
	}
	middle := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	return sample{Seconds: middle(seconds), CPU: middle(cpu), MiB: middle(mib)}
}
