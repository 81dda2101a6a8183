package exitcode_test

import (
	"os/exec"
	"syscall"
	"testing"
)

// TestFirstProcessOfContainer takes the same way through the code as Windows does.
func TestFirstProcessOfContainer(t *testing.T) {
	container := &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWPID | syscall.CLONE_NEWUSER}
	probe := exec.Command("sh", "-c", "[ $$ = 1 ]")
	probe.SysProcAttr = container
	if err := probe.Run(); err != nil {
		t.Skip("this user cannot make a PID namespace:", err)
	}
	testStatuses(t, container)
}
