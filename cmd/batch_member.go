package cmd

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/planner"
	"github.com/helm-diff2/helm-diff2/internal/source"
)

// member reads a release's own flags over those of the batch.
func member(release source.Release, batch *pflag.FlagSet, out *output) (planner.Member, error) {
	var flags upgradeFlags
	own := pflag.NewFlagSet(release.Name, pflag.ContinueOnError)
	own.SetOutput(io.Discard)
	own.ParseErrorsAllowlist.UnknownFlags = ignoreUnknownFlags()
	flags.register(own)
	var err error
	batch.Visit(func(given *pflag.Flag) {
		if inherited := own.Lookup(given.Name); inherited == nil {
			return
		} else if list, isList := given.Value.(pflag.SliceValue); isList {
			for _, item := range list.GetSlice() {
				err = cmp.Or(err, inherited.Value.Set(item))
			}
		} else {
			err = cmp.Or(err, inherited.Value.Set(given.Value.String()))
		}
	})
	inheritedCRDs := len(flags.spec.CRDsFrom)
	if err = cmp.Or(err, own.Parse(joinColor(release.Args))); err != nil {
		return planner.Member{}, err
	}
	if own.NArg() > 0 {
		return planner.Member{}, errors.New("its args hold something that is not a flag")
	}
	target, err := flags.target(release.Name, out)
	upgrade := flags.request(target, release.Chart, out)
	// A list does not say how its releases are installed, unless their args do.
	upgrade.Flags.AllowUnreleased = upgrade.Flags.AllowUnreleased || !upgrade.Flags.Install
	for i, path := range upgrade.Spec.CRDsFrom[:inheritedCRDs] {
		upgrade.Spec.CRDsFrom[i] = source.Release{Dir: "."}.Resolve(path)
	}
	resolvePaths(&upgrade, release)
	return planner.Member{Upgrade: upgrade, Absent: release.Absent, Needs: release.Needs}, err
}

// resolvePaths makes a release's paths count from its own folder.
func resolvePaths(upgrade *planner.Upgrade, release source.Release) {
	chart := &upgrade.Spec.Source
	paths := []*string{&chart.CAFile, &chart.CertFile, &chart.KeyFile, &chart.Keyring, &upgrade.Cluster.Kubeconfig}
	if chart.Repo == "" {
		paths = append(paths, &chart.Chart)
	}
	if strings.ContainsAny(upgrade.Spec.Options.PostRenderer, `/\`) {
		paths = append(paths, &upgrade.Spec.Options.PostRenderer)
	}
	if dir := release.Resolve("."); dir != (source.Release{}).Resolve(".") {
		upgrade.Spec.Options.PostRendererDir = dir
	}
	for _, list := range [][]string{upgrade.Spec.Values.Files, upgrade.Spec.CRDsFrom} {
		for i := range list {
			paths = append(paths, &list[i])
		}
	}
	for _, path := range paths {
		*path = release.Resolve(*path)
	}
	for i, assignments := range upgrade.Spec.Values.SetFile {
		parts := strings.Split(assignments, ",")
		for j, part := range parts {
			if key, path, found := strings.Cut(part, "="); found {
				parts[j] = key + "=" + filepath.ToSlash(release.Resolve(path))
			}
		}
		upgrade.Spec.Values.SetFile[i] = strings.Join(parts, ",")
	}
}
