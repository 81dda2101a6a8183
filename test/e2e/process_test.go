package e2e

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReportCannotBeWritten(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm4)
	u.chart("app", configMap)
	reader, closedPipe, err := os.Pipe()
	require.NoError(t, errors.Join(err, reader.Close()))
	targets := []*os.File{closedPipe}
	if runtime.GOOS == "linux" {
		fullDisk, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
		require.NoError(t, err)
		targets = append(targets, fullDisk)
		u.expect(1, "diff2", "upgrade", "r", "app", "--dry-run", "--detailed-exitcode", "--output-file", "plan=/dev/full")
	}
	for _, target := range targets {
		var stderr strings.Builder
		command := u.command("helm", "diff2", "upgrade", "r", "app", "--dry-run", "--detailed-exitcode")
		command.Stdout, command.Stderr = target, &stderr
		require.Error(t, command.Run())
		assert.Equal(t, 1, command.ProcessState.ExitCode())
		assert.Contains(t, stderr.String(), "cannot write the report")
		require.NoError(t, target.Close())
	}
}

// TestSignals interrupts a batch while a child holds it up, and decrypted values lie in its private folder.
func TestSignals(t *testing.T) {
	t.Parallel()
	for signal, want := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 143, syscall.SIGQUIT: 131} {
		u := newUser(t, world.helm3)
		u.chart("app", configMap)
		u.write("hang", "#!/bin/sh\necho $$ > pid.new && mv pid.new pid\nexec sleep 600\n")
		u.write("helmfile.yaml", "releases: [{name: r, chart: ./app, postRenderer: ./hang, values: [{password: canary}]}]")
		var stdout strings.Builder
		command := u.command("diff2", "batch", "--helmfile", "helmfile.yaml", "--detailed-exitcode")
		command.Stdout = &stdout
		require.NoError(t, command.Start())
		var child int
		require.Eventually(t, func() bool {
			text, _ := os.ReadFile(filepath.Join(u.dir, "pid"))
			child, _ = strconv.Atoi(strings.TrimSpace(string(text)))
			return child > 0
		}, time.Minute, 20*time.Millisecond)
		require.NoError(t, command.Process.Signal(signal))
		require.Error(t, command.Wait())
		assert.Equal(t, want, command.ProcessState.ExitCode())
		assert.Empty(t, stdout.String())
		assert.Empty(t, u.shell(`ls -A "$TMPDIR"`).stdout)
		if runtime.GOOS != "linux" {
			require.NoError(t, syscall.Kill(child, syscall.SIGKILL))
			continue
		}
		assert.Eventually(t, func() bool {
			line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", child))
			return len(line) == 0
		}, time.Minute, 20*time.Millisecond, "the post-renderer still runs")
	}
}

// TestLimits gives input that would never end, or never fit, under a cap on the address space.
func TestLimits(t *testing.T) {
	t.Parallel()
	underBothHelms(t, func(t *testing.T, u *user) {
		aliases := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
		for i := 1; i < 10; i++ {
			aliases += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
		}
		u.write("aliases.yaml", aliases)
		u.chart("app", configMap)
		u.chart("aliases", "apiVersion: v1\nkind: ConfigMap\n"+aliases)
		u.chart("nested", "a: "+strings.Repeat("[", 20000)+strings.Repeat("]", 20000))
		u.chart("include", `{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`)
		u.chart("template", `{{ define "a" }}{{ template "a" . }}{{ end }}{{ template "a" . }}`)
		u.chart("tpl", `{{ tpl .Values.a . }}`)
		u.write("tpl/values.yaml", `a: "{{ tpl .Values.a . }}"`)
		u.chart("loop", `{{ range until 99999 }}{{ range until 99999 }}{{ repeat 999 "x" }}{{ end }}{{ end }}`)
		u.chart("archive", configMap)
		require.Zero(t, u.shell("dd if=/dev/zero of=archive/zeros bs=1048576 seek=120 count=1 && tar czf archive.tgz archive").status)
		for arguments, message := range map[string]string{
			"app -f aliases.yaml": "excessive aliasing", "aliases": "excessive aliasing", "nested": "exceeded max depth",
			"include": "nested reference name", "template": "maximum template depth", "tpl": "calls itself without end",
			"loop": "look for a template that loops", "archive.tgz": "larger than the maximum",
		} {
			r := u.with("HELM_DIFF_MAX_MEMORY=200").shell("ulimit -v 6000000 || true; helm diff2 upgrade r --dry-run --detailed-exitcode " + arguments)
			assert.Equal(t, 1, r.status, arguments)
			assert.Less(t, len(r.stderr), 5000, arguments)
			assert.Contains(t, r.stderr[:min(len(r.stderr), 5000)], message, arguments)
		}
	})
}

func TestLargeInputIsNoTemplatesFault(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm4).with("HELM_DIFF_MAX_MEMORY=50")
	u.chart("app", configMap)
	// This one is at work all the while, and keeps nothing.
	u.chart("busy", `{{ range until 9999 }}{{ range until 9999 }}{{ end }}{{ end }}`)
	u.write("large.yaml", "list:\n"+strings.Repeat("- {a: b}\n", 800_000))
	u.write("large.json", `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "large"}, "list": [`+strings.Repeat(`{"a": "b"}, `, 600_000)+"1]}")
	u.write("list.yaml", "releases: [{name: busy, chart: ./busy}, {name: large, chart: ./app, values: [large.yaml]}]")
	for _, line := range []string{"upgrade r app --dry-run -f large.yaml", "local app large.json", "batch list.yaml --dry-run"} {
		r := u.expect(1, strings.Fields("diff2 "+line+" --detailed-exitcode")...)
		assert.Contains(t, r.stderr, "raise HELM_DIFF_MAX_MEMORY", line)
		assert.NotContains(t, r.stderr, "template", line)
	}
}

// onTerminal runs a command whose stdout and stderr are one terminal.
func (u *user) onTerminal(words ...string) string {
	command := u.with("TERM=xterm").command(words...)
	terminal, err := pty.Start(command)
	require.NoError(u.t, err)
	defer terminal.Close()
	// Reading a terminal ends in an error once the other side is closed.
	shown, _ := io.ReadAll(terminal)
	require.NoError(u.t, command.Wait(), string(shown))
	return string(shown)
}

func TestTerminal(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm4)
	u.chart("old", deployment)
	u.chart("new", edit(deployment, "web:1", "web:2"), edit(configMap, "config}", `"\e[2Jwiped"}`))
	shown := u.onTerminal("helm", "diff2", "local", "old", "new")
	assert.Contains(t, shown, "web:\x1b[7m2\x1b[27m")
	assert.Contains(t, shown, "1 to add, 1 to change;")
	assert.NotContains(t, shown, "\x1b[2J")
	assert.NotContains(t, u.with("NO_COLOR=1").onTerminal("helm", "diff2", "local", "old", "new"), "\x1b")
	u.write("list.yaml", "releases: [{name: a, chart: old}, {name: b, chart: old}]")
	assert.Contains(t, u.onTerminal("helm", "diff2", "batch", "list.yaml"), "Planned 1 of 2 releases")
}
