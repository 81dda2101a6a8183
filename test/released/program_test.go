// Package released holds the program to what its releases have promised: flags, variables, exported Go names and
// saved plans. It needs no cluster, and nothing that is added makes it fail.
package released

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/cmd"
	"github.com/helm-diff2/helm-diff2/exitcode"
)

type result struct {
	outcome        exitcode.Outcome
	stdout, stderr string
}

// program runs command lines inside the test's process, as a process for each of two thousand would take minutes.
// It borrows os.Args and the standard streams, so its tests cannot be parallel.
type program struct{ dir string }

func newProgram(t *testing.T) program {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "HELM_") {
			t.Setenv(name, "")
		}
	}
	return program{dir: t.TempDir()}
}

func (p program) run(t *testing.T, line ...string) result {
	t.Helper()
	stdout, stderr := p.create(t, "stdout"), p.create(t, "stderr")
	defer stdout.Close()
	defer stderr.Close()
	ownArgs, ownStdout, ownStderr := os.Args, os.Stdout, os.Stderr
	defer func() { os.Args, os.Stdout, os.Stderr = ownArgs, ownStdout, ownStderr }()
	os.Args, os.Stdout, os.Stderr = line, stdout, stderr
	outcome := cmd.Main(t.Context())
	return result{outcome: outcome, stdout: read(t, stdout.Name()), stderr: read(t, stderr.Name())}
}

func (p program) create(t *testing.T, name string) *os.File {
	t.Helper()
	file, err := os.Create(filepath.Join(p.dir, name))
	require.NoError(t, err)
	return file
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

// recordedLines returns the lines of a file of testdata, without its comments.
func recordedLines(t *testing.T, path string) []string {
	t.Helper()
	var lines []string
	for line := range strings.Lines(read(t, path)) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		}
	}
	require.NotEmpty(t, lines)
	return lines
}
