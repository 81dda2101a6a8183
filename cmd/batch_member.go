package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/source"
)

// memberReader reads a release's own flags over those of the batch.
type memberReader struct {
	batch *pflag.FlagSet
	out   *output
	guard *checkout.Guard
	// base is set if the releases are those of --base.
	base *checkout.Base
	// reading guards the output and the batch's flags, as the two sides are read at once.
	reading *sync.Mutex
}

// members also gives the output the rules that each has for itself.
func (m memberReader) members(releases []source.Release) ([]run.Member, error) {
	all := make([]run.Member, len(releases))
	m.out.own = make([]ownRules, len(releases))
	for i, release := range releases {
		var err error
		if all[i], m.out.own[i], err = m.member(release); err != nil {
			return nil, fmt.Errorf("release %s: %w", release.Name, err)
		}
	}
	return all, listedOnce(all, func(m run.Member) run.Member { return m })
}

func listedOnce[Item any](items []Item, member func(Item) run.Member) error {
	type identity struct{ environment, context, namespace, name string }
	listed := map[identity]bool{}
	for _, item := range items {
		m := member(item)
		id := identity{m.Environment, m.Cluster.Context, m.Namespace, m.Name}
		if listed[id] {
			return fmt.Errorf("the release %s/%s is listed twice; take one out", m.Namespace, m.Name)
		}
		listed[id] = true
	}
	return nil
}

// member names the release as well as it can even if it fails.
func (m memberReader) member(release source.Release) (run.Member, ownRules, error) {
	m.reading.Lock()
	defer m.reading.Unlock()
	var flags upgradeFlags
	own, err := m.parse(&flags, release)
	member := run.Member{Absent: release.Absent, Needs: release.Needs}
	member.Target = flags.helm.target(release.Name)
	member.Environment = release.Environment
	if err != nil {
		return member, ownRules{}, err
	}
	its, rules, err := m.out.forRelease(&flags.planFlags, own)
	if err != nil {
		return member, ownRules{}, err
	}
	target, err := flags.target(release.Name, its)
	m.out.rules, m.out.debug = its.rules, m.out.debug || flags.helm.debug
	target.Environment = release.Environment
	if dir := release.Path("."); dir != (source.Release{}).Path(".") {
		target.Dir = dir
	}
	member.Upgrade = flags.request(target, release.Chart, its)
	if member.Spec.Source.Repo == "" && release.Chart != "" {
		member.Spec.Source.Chart = release.Reference(release.Chart)
	}
	if chart := member.Spec.Source.Chart; !filepath.IsAbs(chart) && err == nil {
		// A folder in a submodule that is not there looks like repo/chart.
		err = m.guard.Check(release.Path(chart), "")
	}
	if release.Fetched {
		m.guard.Own(release.Chart)
	}
	member.Origin = run.Origin{WrittenIn: release.Path("."), BuildsDependencies: release.BuildsDependencies}
	// A list does not say how its releases are installed, unless their args do.
	member.Flags.AllowUnreleased = member.Flags.AllowUnreleased || !member.Flags.Install
	return member, rules, err
}

func (m memberReader) parse(flags *upgradeFlags, release source.Release) (*pflag.FlagSet, error) {
	own := pflag.NewFlagSet(release.Name, pflag.ContinueOnError)
	own.SetOutput(io.Discard)
	own.ParseErrorsAllowlist.UnknownFlags = ignoreUnknownFlags()
	flags.register(own)
	if err := inherit(own, m.batch); err != nil {
		return nil, err
	}
	given := flags.resolvePaths(source.Release{Dir: "."})
	if err := own.Parse(joinColor(release.Args)); err != nil {
		return nil, errors.New(flagProblem(err) + flagHint(err, own))
	}
	if own.NArg() > 0 {
		return nil, errors.New("its args hold something that is not a flag")
	}
	for _, path := range flags.resolvePaths(release) {
		writtenIn, check := release.Path("."), m.guard.Check
		if slices.Contains(given, path) {
			writtenIn = ""
		}
		if flags.readsWhole(path) {
			check = m.guard.CheckAll
		}
		if err := check(path, writtenIn); err != nil {
			return nil, err
		}
	}
	if m.base != nil {
		// A file that the base lacks is no error.
		flags.compare.ruleFiles = slices.DeleteFunc(flags.compare.ruleFiles, isMissing)
		flags.report.gate.allowFiles = slices.DeleteFunc(flags.report.gate.allowFiles, isMissing)
	}
	return own, nil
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
