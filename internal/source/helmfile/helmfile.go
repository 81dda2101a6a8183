// Package helmfile turns a helmfile into a list of releases, by letting the real helmfile evaluate it.
package helmfile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/helm-diff2/helm-diff2/internal/source"
)

// Options say which releases of which helmfile.
type Options struct {
	Path, Environment string
	Selectors         []string
	// Helm is the real Helm, and Plugins its HELM_PLUGINS.
	Helm, Plugins string
	// Private is an empty folder that only this user can read. The releases' values, which may be
	// decrypted secrets, are kept there; the caller removes it.
	Private string
}

// Releases runs helmfile twice. `build` tells the needs and the settings that only an upgrade gets, but
// leaves secrets encrypted and patches unapplied; the charts and values are those that `diff` passes to Helm.
func (o Options) Releases(ctx context.Context) ([]source.Release, error) {
	recorder, err := installRecorder(o)
	if err != nil {
		return nil, fmt.Errorf("cannot set up the stand-in for Helm: %w", err)
	}
	built, err := o.run(ctx, recorder, "build")
	if err != nil {
		return nil, err
	}
	states, err := parseStates(built)
	if err != nil {
		return nil, err
	}
	if _, err := o.run(ctx, recorder, "diff"); err != nil {
		return nil, err
	}
	calls, err := recordedCalls(o.Private)
	if err != nil {
		return nil, err
	}
	return join(states, calls, len(o.Selectors) > 0)
}

func (o Options) run(ctx context.Context, recorder, subcommand string) ([]byte, error) {
	arguments := []string{"--file", o.Path, "--helm-binary", recorder, "--log-level", "warn", "--no-color"}
	if o.Environment != "" {
		arguments = append(arguments, "--environment", o.Environment)
	}
	for _, selector := range o.Selectors {
		arguments = append(arguments, "--selector", selector)
	}
	command := exec.CommandContext(ctx, "helmfile", append(arguments, subcommand)...)
	temporary := filepath.Join(o.Private, temporaryDir)
	// helmfile reads the version of the plugin named diff to choose its flags.
	command.Env = append(os.Environ(), "TMPDIR="+temporary, "TMP="+temporary,
		"HELM_PLUGINS="+filepath.Join(o.Private, pluginsDir)+string(filepath.ListSeparator)+o.Plugins)
	var complaint strings.Builder
	command.Stderr, command.WaitDelay = &complaint, time.Second/2
	output, err := command.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("--helmfile needs the helmfile program on PATH")
	}
	if err != nil {
		return nil, fmt.Errorf("helmfile %s failed: %w\n%s", subcommand, err, strings.TrimSpace(complaint.String()))
	}
	return output, nil
}
