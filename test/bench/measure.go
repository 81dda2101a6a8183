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

type sample struct{ Seconds, MiB float64 }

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
	s := sample{Seconds: time.Since(start).Seconds()}
	if usage, ok := command.ProcessState.SysUsage().(*syscall.Rusage); ok {
		if s.MiB = float64(usage.Maxrss) / 1024; runtime.GOOS == "darwin" {
			s.MiB /= 1024
		}
	}
	return json.NewEncoder(os.Stdout).Encode(s)
}

func median(samples []sample) sample {
	var seconds, mib []float64
	for _, s := range samples {
		seconds, mib = append(seconds, s.Seconds), append(mib, s.MiB)
	}
	slices.Sort(seconds)
	slices.Sort(mib)
	return sample{Seconds: seconds[len(samples)/2], MiB: mib[len(samples)/2]}
}
