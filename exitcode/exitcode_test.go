//go:build unix

package exitcode_test

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// status is what a shell reports.
func status(state *os.ProcessState) int {
	if wait, _ := state.Sys().(syscall.WaitStatus); wait.Signaled() {
		return 128 + int(wait.Signal())
	}
	return state.ExitCode()
}

func TestRealProcess(t *testing.T) { testStatuses(t, nil) }

func testStatuses(t *testing.T, attributes *syscall.SysProcAttr) {
	program := filepath.Join(t.TempDir(), "crash")
	output, err := exec.Command("go", "build", "-o", program, "./testdata/crash").CombinedOutput()
	require.NoError(t, err, string(output))

	for how, want := range map[string]int{
		"finished": 0, "failed": 1, "changes": 2, "findings": 3,
		"panic": 70, "panic-within-deadline": 70, "panic-in-worker": 70, "goexit": 70, "endless-recursion": 1,
		"panic-elsewhere": 134, "stack-overflow": 134, "map-write": 134, "out-of-memory": 134,
	} {
		t.Run(how, func(t *testing.T) {
			// Neither GOTRACEBACK nor a generous limit may bring back status 2 or a core file.
			command := exec.Command("sh", "-c", `ulimit -c unlimited 2>/dev/null; exec "$0" "$1"`, program, how)
			command.Dir, command.Env = t.TempDir(), append(os.Environ(), "GOTRACEBACK=none", "GOMAXPROCS=4")
			command.SysProcAttr = attributes
			output, _ := command.CombinedOutput()
			assert.Equal(t, want, status(command.ProcessState))
			assert.NotContains(t, string(output), "canary")
			if how == "endless-recursion" {
				assert.Contains(t, string(output), "the stack passed its limit")
				assert.NotContains(t, string(output), "template")
			}
			assert.False(t, command.ProcessState.Sys().(syscall.WaitStatus).CoreDump())
			if strings.HasPrefix(how, "panic") && want == 70 {
				assert.Contains(t, string(output), "testdata/crash/main.go")
				assert.Contains(t, string(output), "Please report it")
			}
		})
	}
	for signal, want := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGQUIT: 131, syscall.SIGTERM: 143} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			command := exec.Command(program, "wait")
			command.SysProcAttr = attributes
			stdout, err := command.StdoutPipe()
			require.NoError(t, errors.Join(err, command.Start()))
			_, err = bufio.NewReader(stdout).ReadString('\n')
			require.NoError(t, errors.Join(err, command.Process.Signal(signal)))
			require.Error(t, command.Wait())
			assert.Equal(t, want, command.ProcessState.ExitCode())
		})
	}
}
