package cmd

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/batchfile"
	"github.com/helm-diff2/helm-diff2/internal/planner"
)

// member reads a release's own flags over those of the batch.
func member(release batchfile.Release, batch *pflag.FlagSet, out *output) (planner.Member, error) {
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
	inheritedCRDs := len(flags.upgrade.CRDsFrom)
	if err = cmp.Or(err, own.Parse(joinColor(release.Args))); err != nil {
		return planner.Member{}, err
	}
	if own.NArg() > 0 {
		return planner.Member{}, errors.New("its args hold something that is not a flag")
	}
	target, err := flags.target(release.Name, out)
	upgrade := flags.request(target, release.Chart, out)
	upgrade.Install = true
	for i, path := range upgrade.CRDsFrom[:inheritedCRDs] {
		upgrade.CRDsFrom[i] = batchfile.Release{Dir: "."}.Resolve(path)
	}
	resolvePaths(&upgrade, release)
	return planner.Member{Upgrade: upgrade, Absent: release.Absent, Needs: release.Needs}, err
}

// resolvePaths makes a release's paths count from its own folder.
func resolvePaths(upgrade *planner.Upgrade, release batchfile.Release) {
	source := &upgrade.Source
	paths := []*string{&source.CAFile, &source.CertFile, &source.KeyFile, &source.Keyring, &upgrade.Cluster.Kubeconfig}
	if source.Repo == "" {
		paths = append(paths, &source.Chart)
	}
	if strings.ContainsAny(upgrade.Render.PostRenderer, `/\`) {
		paths = append(paths, &upgrade.Render.PostRenderer)
	}
	upgrade.Render.PostRendererDir = release.Resolve(".")
	for _, list := range [][]string{upgrade.Values.Files, upgrade.CRDsFrom} {
		for i := range list {
			paths = append(paths, &list[i])
		}
	}
	for _, path := range paths {
		*path = release.Resolve(*path)
	}
	for i, assignments := range upgrade.Values.SetFile {
		parts := strings.Split(assignments, ",")
		for j, part := range parts {
			if key, path, found := strings.Cut(part, "="); found {
				parts[j] = key + "=" + filepath.ToSlash(release.Resolve(path))
			}
		}
		upgrade.Values.SetFile[i] = strings.Join(parts, ",")
	}
}
