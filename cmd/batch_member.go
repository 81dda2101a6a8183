package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/planner"
	"github.com/helm-diff2/helm-diff2/internal/source"
)

// members reads the releases of a batch, and gives the output the rules that each has for itself.
func members(releases []source.Release, batch *pflag.FlagSet, out *output) ([]planner.Member, error) {
	type identity struct{ environment, context, namespace, name string }
	listed := map[identity]bool{}
	all := make([]planner.Member, len(releases))
	out.own = make([]ownRules, len(releases))
	for i, release := range releases {
		var err error
		if all[i], out.own[i], err = member(release, batch, out); err != nil {
			return nil, fmt.Errorf("release %s: %w", release.Name, err)
		}
		m := all[i]
		id := identity{m.Environment, m.Cluster.Context, m.Namespace, m.Name}
		if listed[id] {
			return nil, fmt.Errorf("the release %s/%s is listed twice; take one out", m.Namespace, m.Name)
		}
		listed[id] = true
	}
	return all, nil
}

// member reads a release's own flags over those of the batch.
func member(release source.Release, batch *pflag.FlagSet, out *output) (planner.Member, ownRules, error) {
	var flags upgradeFlags
	own := pflag.NewFlagSet(release.Name, pflag.ContinueOnError)
	own.SetOutput(io.Discard)
	own.ParseErrorsAllowlist.UnknownFlags = ignoreUnknownFlags()
	flags.register(own)
	if err := inherit(own, batch); err != nil {
		return planner.Member{}, ownRules{}, err
	}
	flags.resolvePaths(source.Release{Dir: "."})
	if err := own.Parse(joinColor(release.Args)); err != nil {
		return planner.Member{}, ownRules{}, errors.New(flagProblem(err))
	}
	if own.NArg() > 0 {
		return planner.Member{}, ownRules{}, errors.New("its args hold something that is not a flag")
	}
	flags.resolvePaths(release)
	its, rules, err := out.forRelease(&flags.planFlags, own)
	if err != nil {
		return planner.Member{}, ownRules{}, err
	}
	target, err := flags.target(release.Name, its)
	out.rules, out.debug = its.rules, out.debug || flags.helm.debug
	target.Environment = release.Environment
	if dir := release.Path("."); dir != (source.Release{}).Path(".") {
		target.Dir = dir
	}
	upgrade := flags.request(target, release.Chart, its)
	if upgrade.Spec.Source.Repo == "" {
		upgrade.Spec.Source.Chart = release.Reference(release.Chart)
	}
	// A list does not say how its releases are installed, unless their args do.
	upgrade.Flags.AllowUnreleased = upgrade.Flags.AllowUnreleased || !upgrade.Flags.Install
	return planner.Member{Upgrade: upgrade, Absent: release.Absent, Needs: release.Needs}, rules, err
}

// inherit copies values and marks no flag as changed, so that Changed tells a release's own.
func inherit(own, batch *pflag.FlagSet) (err error) {
	batch.Visit(func(given *pflag.Flag) {
		inherited := own.Lookup(given.Name)
		if inherited == nil {
			return
		}
		items := []string{given.Value.String()}
		if list, isList := given.Value.(pflag.SliceValue); isList {
			items = list.GetSlice()
		}
		for _, item := range items {
			err = cmp.Or(err, inherited.Value.Set(item))
		}
	})
	return err
}

// resolvePaths makes the paths that are not yet absolute count from a release's folder. Values files are left
// to the planner, which alone can tell them from URLs.
func (u *upgradeFlags) resolvePaths(release source.Release) {
	chart, cluster, repositories := &u.spec.Source, &u.helm.cluster, &u.helm.repositories
	paths := []*string{
		&chart.CAFile, &chart.CertFile, &chart.KeyFile, &chart.Keyring, &cluster.Kubeconfig, &cluster.CAFile,
		&repositories.RegistryConfig, &repositories.RepositoryConfig, &repositories.RepositoryCache, &repositories.ContentCache,
	}
	if renderer := &u.spec.Options.PostRenderer; strings.ContainsAny(*renderer, "/"+string(filepath.Separator)) {
		paths = append(paths, renderer)
	}
	for i := range u.compare.ruleFiles {
		paths = append(paths, &u.compare.ruleFiles[i])
	}
	for i := range u.flags.Admission.PolicyPaths {
		paths = append(paths, &u.flags.Admission.PolicyPaths[i])
	}
	for i, path := range u.spec.CRDsFrom {
		if u.spec.CRDsFrom[i] = release.Reference(path); fileExists(path) {
			paths = append(paths, &u.spec.CRDsFrom[i])
		}
	}
	for _, path := range paths {
		*path = release.Path(*path)
	}
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
