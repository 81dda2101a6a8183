// Package helmfile turns a helmfile into a list of releases, by letting the real helmfile evaluate it.
package helmfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/helm-diff2/helm-diff2/internal/source"
)

// Options say which releases of which helmfile.
type Options struct {
	Path                    string
	Environments, Selectors []string
	// Flags are more of helmfile's global flags.
	Flags []string
	// Helm is the real Helm, and Plugins its HELM_PLUGINS.
	Helm, Plugins string
	// Private is an empty folder that only this user can read. The releases' values, which may be
	// decrypted secrets, are kept there; the caller removes it.
	Private string
}

// Releases returns those of each environment in turn.
func (o Options) Releases(ctx context.Context) ([]source.Release, error) {
	recorder, err := installRecorder(o)
	if err != nil {
		return nil, fmt.Errorf("cannot set up the stand-in for Helm: %w", err)
	}
	if len(o.Environments) == 0 {
		return o.releasesOf(ctx, recorder, "")
	}
	var all []source.Release
	for i, environment := range o.Environments {
		if slices.Contains(o.Environments[:i], environment) {
			continue
		}
		releases, err := o.releasesOf(ctx, recorder, environment)
		if err != nil {
			return nil, fmt.Errorf("environment %s: %w", environment, err)
		}
		first := len(all)
		for _, release := range releases {
			for j := range release.Needs {
				release.Needs[j] += first
			}
			release.Environment = environment
			all = append(all, release)
		}
	}
	return all, nil
}

// releasesOf runs helmfile twice. `build` tells the needs and the settings that only an upgrade gets, but
// leaves secrets encrypted and patches unapplied; the charts and values are those that `diff` passes to Helm.
func (o Options) releasesOf(ctx context.Context, recorder, environment string) ([]source.Release, error) {
	built, err := o.run(ctx, recorder, environment, "build")
	if err != nil {
		return nil, err
	}
	states, err := parseStates(built, cmp.Or(environment, os.Getenv("HELMFILE_ENVIRONMENT"), "default"))
	if err != nil {
		return nil, err
	}
	if _, err := o.run(ctx, recorder, environment, "diff"); err != nil {
		return nil, err
	}
	calls, err := takeCalls(o.Private)
	if err != nil {
		return nil, err
	}
	return join(states, calls, len(o.Selectors) > 0)
}

func (o Options) run(ctx context.Context, recorder, environment, subcommand string) ([]byte, error) {
	arguments := []string{"--file", o.Path, "--helm-binary", recorder, "--log-level", "warn", "--no-color"}
	if environment != "" {
		arguments = append(arguments, "--environment", environment)
	}
	for _, selector := range o.Selectors {
		arguments = append(arguments, "--selector", selector)
	}
	command := exec.CommandContext(ctx, "helmfile", slices.Concat(arguments, o.Flags, []string{subcommand})...)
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
