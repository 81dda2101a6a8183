//go:build unix && !linux

package exitcode

import "golang.org/x/sys/unix"

// A core file would hold secrets.
func forbidCoreFiles() { _ = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}) }

// These systems offer no cheap list of children. A terminal sends Ctrl-C to all of them itself.
func killChildren() {}
