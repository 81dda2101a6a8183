package cmd

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/helm-diff2/helm-diff2/internal/output/report"
	"github.com/helm-diff2/helm-diff2/plan"
)

// runDiffTool has the program of --diff-tool compare the two sides of a plan, and returns what it has printed. On a terminal
// it prints for itself, so that it can use colour or a pager.
func (o *output) runDiffTool(ctx context.Context, p plan.Plan, options report.Options) ([]byte, error) {
	before, after := report.Sides(p, options)
	if len(before) == 0 {
		return nil, nil
	}
	dir, err := os.MkdirTemp("", "helm-diff2-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	old, next := filepath.Join(dir, "old.yaml"), filepath.Join(dir, "new.yaml")
	if err := cmp.Or(os.WriteFile(old, o.app.withoutTokens(before), 0o600), os.WriteFile(next, o.app.withoutTokens(after), 0o600)); err != nil {
		return nil, err
	}
	var printed bytes.Buffer
	tool := exec.CommandContext(ctx, o.diffTool[0], append(o.diffTool[1:], old, next)...)
	tool.Stdout, tool.Stderr = &printed, o.app.stderr
	if isTerminal(o.app.stdout) {
		tool.Stdin, tool.Stdout = os.Stdin, o.app.stdout
	}
	err = tool.Run()
	// As for diff, 1 says that the files differ.
	if exit, ended := errors.AsType[*exec.ExitError](err); ended && exit.ExitCode() == 1 {
		err = nil
	}
	return printed.Bytes(), err
}

// byDiffTool returns what that program prints. If it fails, the built-in report stands, so that no change goes unseen.
func (o *output) byDiffTool(ctx context.Context, p plan.Plan, options report.Options, builtIn []byte) []byte {
	printed, err := o.runDiffTool(ctx, p, options)
	if err != nil {
		fmt.Fprintf(o.app.stderr, "Warning: the built-in diff is shown, as --diff-tool has failed: %v\n", err)
		return builtIn
	}
	return printed
}
