// Package helmfile turns a helmfile into a list of releases, by letting the real helmfile evaluate it.
package helmfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/source"
)

// Options say which releases of which helmfile.
type Options struct {
	Path                    string
	Environments, Selectors []string
	// Flags are more of helmfile's global flags, and ValuesFiles its own values.
	Flags, ValuesFiles []string
	SkipDeps           bool
	// NeedsKubeVersion says that the plan will not ask the cluster for its version, which `helmfile diff` does.
	NeedsKubeVersion bool
	// Helm is the real Helm, and Plugins its HELM_PLUGINS.
	Helm, Plugins string
	// HelmVersion, if it is known, saves each run of helmfile a start of Helm.
	HelmVersion string
	// Secrets learns what helmfile decrypts, and what it takes from a store.
	Secrets *secrets.Set
	// Checkout's private folders keep the releases' values, which may be decrypted secrets.
	source.Checkout
	// underBase says that the releases are one side of a pull request.
	underBase bool
}

// environments returns each that is named, or else the one without a name.
func (o Options) environments() []string {
	var names []string
	for _, name := range o.Environments {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return []string{""}
	}
	return names
}

// Releases returns those of each environment in turn.
func (o Options) Releases(ctx context.Context) ([]source.Release, error) {
	var all []source.Release
	for _, environment := range o.environments() {
		releases, err := o.releasesOf(ctx, environment)
		if err != nil {
			return nil, inEnvironment(environment, err)
		}
		all = appendEnvironment(all, releases, environment)
	}
	return all, nil
}

func inEnvironment(environment string, err error) error {
	if environment == "" {
		return err
	}
	return fmt.Errorf("environment %s: %w", environment, err)
}

func appendEnvironment(all, releases []source.Release, environment string) []source.Release {
	first := len(all)
	for _, release := range releases {
		for j := range release.Needs {
			release.Needs[j] += first
		}
		release.Environment = environment
		all = append(all, release)
	}
	return all
}

// releasesOf runs helmfile twice, unless all releases are simple. `build` tells the needs and the settings that only an
// upgrade gets, but leaves secrets encrypted and patches unapplied; the charts and values are those that `diff` passes to Helm.
func (o Options) releasesOf(ctx context.Context, environment string) ([]source.Release, error) {
	r := run{Options: o, environment: environment}
	states, err := r.build(ctx)
	if err != nil {
		return nil, err
	}
	for _, s := range states {
		for _, release := range s.Releases {
			if err := cmp.Or(release.checkPaths(s, o.Guard), release.checkChart(s, o.Guard)); err != nil {
				return nil, fmt.Errorf("release %s: %w", release.Name, err)
			}
		}
	}
	if releases, err := o.allSimple(states); !errors.Is(err, errNotSimple) {
		return releases, err
	}
	r.Options = o.withHelmOf(states)
	r.SkipDeps = r.SkipDeps || !slices.ContainsFunc(states, state.mayFetch)
	calls, err := r.diff(ctx)
	if err != nil {
		return nil, err
	}
	return o.join(states, calls, len(o.Selectors) > 0)
}
