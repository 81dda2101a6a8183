package exitcode

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A core file would hold secrets. The size limit does not bind a core_pattern that is a pipe; being
// undumpable does.
func forbidCoreFiles() {
	_ = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{})
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
}

// killChildren ends the post-renderers, getters and credential plugins that are still running.
// Libraries start them without a context, so nothing else would.
func killChildren() { killDescendants("self") }

func killDescendants(process string) {
	lists, _ := filepath.Glob("/proc/" + process + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			if pid, err := strconv.Atoi(child); err == nil {
				_ = unix.Kill(pid, unix.SIGSTOP)
				killDescendants(child)
				_ = unix.Kill(pid, unix.SIGKILL)
			}
		}
	}
}
