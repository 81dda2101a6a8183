package cmdline

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	byhelm "github.com/helm-diff2/helm-diff2/internal/deploy/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/load"
	"github.com/helm-diff2/helm-diff2/internal/source"
)

// Reader reads a release's own flags over those of the batch. It is safe for concurrent use.
type Reader struct {
	// Given holds the values of the flags that the batch was given, by name.
	Given map[string][]string
	// Own names those of Given that a target of the settings file has for itself. They count as each release's own.
	Own []string
	// Report describes the flags about a report. A release may be given them all, but a batch makes one report.
	Report []*pflag.Flag
	Output Output
	// IgnoreUnknown passes over flags that upgrade does not have.
	IgnoreUnknown bool
	// Offline is set under --base.
	Offline bool
}

const ofSource = "of-source"

// KeepFromReleases marks a flag of the batch as one of a source, although a release has a flag of its name.
func KeepFromReleases(flag *pflag.Flag) { flag.Annotations = map[string][]string{ofSource: {}} }

// Values returns those of the flags that are set, for Given.
func Values(flags *pflag.FlagSet) map[string][]string {
	values := map[string][]string{}
	flags.Visit(func(flag *pflag.Flag) {
		if flag.Annotations[ofSource] != nil {
			return
		}
		values[flag.Name] = []string{flag.Value.String()}
		if slice, isList := flag.Value.(pflag.SliceValue); isList {
			values[flag.Name] = slice.GetSlice()
		}
	})
	return values
}

// releaseFlags are all those of one release.
type releaseFlags struct {
	helm    Helm
	compare Compare
	rules   ruleFlags
	upgrade Upgrade
	// given has the release's own flags as changed, and not those that it has from the batch.
	given *pflag.FlagSet
}

// Unit returns the unit for a release of a checkout. If it has an Err, it is still named as well as it can be.
func (r Reader) Unit(release source.Release, at source.Checkout) source.Unit {
	flags, err := r.parse(release, at)
	unit := source.Unit{Target: flags.helm.Target(release.Name), Deployer: byhelm.CommandLine{}}
	if err == nil {
		unit, err = r.unit(flags, unit.Target, release, at)
	}
	unit.Environment, unit.Absent, unit.Needs = release.Environment, release.Absent, release.Needs
	unit.Listed = source.Listed{Fingerprint: release.Inputs, Outline: release.Outline, Unselected: release.Unselected, Err: cmp.Or(release.Err, err)}
	unit.Doubts = release.Doubts
	if !release.Outline {
		unit.Fingerprint = FlagsAndFiles + release.Inputs
	}
	if release.Wrapper != nil {
		unit.Deployer = release.Wrapper.Around(unit.Deployer)
	}
	if r.Offline {
		unit.Flags = WithoutCluster(unit.Flags)
	}
	return unit
}

func (r Reader) unit(flags *releaseFlags, target source.Target, release source.Release, at source.Checkout) (source.Unit, error) {
	own, rulesErr := flags.rules.own(flags.given, r.Output)
	out := flags.rules.output(r.Output, own)
	target, err := flags.compare.Applied(target, out)
	own.Debug, own.Hiding = flags.helm.Debug, slices.Concat(target.Diff.Ignore, target.Diff.Mask)
	target.Rules = own
	dir := release.Path(".")
	if dir != (source.Release{}).Path(".") {
		target.Dir = dir
	}
	unit := flags.upgrade.Unit(target, release.Chart, out)
	// A list does not say how its releases are installed, unless their args do.
	unit.Flags.AllowUnreleased = unit.Flags.AllowUnreleased || !unit.Flags.Install
	unit.Input.Origin = load.Origin{WrittenIn: dir, Base: at.Base, BuildsDependencies: release.BuildsDependencies}
	chart := &unit.Input.Source
	if chart.Repo == "" && release.Chart != "" {
		chart.Chart = release.Reference(release.Chart)
	}
	if release.Fetched {
		at.Guard.Own(release.Chart)
	}
	if err = cmp.Or(rulesErr, err); err == nil && !filepath.IsAbs(chart.Chart) {
		// A folder in a submodule that is not there looks like repo/chart.
		err = at.Guard.Check(release.Path(chart.Chart), "")
	}
	return unit, err
}

// parse returns the flags as far as they could be read, even with an error.
func (r Reader) parse(release source.Release, at source.Checkout) (*releaseFlags, error) {
	flags := r.newFlags(release.Name)
	// Values are set past the flag set, so that only the own ones count as changed.
	for name, values := range r.Given {
		flag := flags.given.Lookup(name)
		for i := 0; flag != nil && i < len(values); i++ {
			value := values[i]
			if flag.Value.Type() == "stringSlice" {
				value = OneItem(value)
			}
			if err := flag.Value.Set(value); err != nil {
				return flags, err
			}
			flag.Changed = slices.Contains(r.Own, name)
		}
	}
	ofBatch := flags.resolvePaths(source.Release{Dir: "."})
	if err := flags.given.Parse(r.joinValues(release.Args)); err != nil {
		return flags, errors.New(Problem(err) + Hint(err, flags.given))
	}
	if flags.given.NArg() > 0 {
		return flags, errors.New("its args hold something that is not a flag")
	}
	for _, path := range flags.resolvePaths(release) {
		writtenIn, check := release.Path("."), at.Guard.Check
		if slices.Contains(ofBatch, path) {
			writtenIn = ""
		}
		if flags.readsWhole(path) {
			check = at.Guard.CheckAll
		}
		if err := check(path, writtenIn); err != nil {
			return flags, err
		}
	}
	if at.Base != nil {
		// A file that the base lacks is no error.
		flags.compare.ruleFiles = slices.DeleteFunc(flags.compare.ruleFiles, isMissing)
		flags.rules.allow.files = slices.DeleteFunc(flags.rules.allow.files, isMissing)
	}
	return flags, nil
}

func (r Reader) newFlags(name string) *releaseFlags {
	f := pflag.NewFlagSet(name, pflag.ContinueOnError)
	f.SetOutput(io.Discard)
	f.ParseErrorsAllowlist.UnknownFlags = r.IgnoreUnknown
	flags := &releaseFlags{given: f}
	flags.helm.Register(f)
	flags.compare.Register(f)
	flags.rules.register(f)
	flags.upgrade.Register(f)
	for _, flag := range r.Report {
		if f.Lookup(flag.Name) == nil {
			f.StringP(flag.Name, flag.Shorthand, "", "")
			f.Lookup(flag.Name).NoOptDefVal = flag.NoOptDefVal
		}
	}
	return flags
}

// joinValues lets a flag of the report whose value may be left out, such as --color, also stand before its value.
func (r Reader) joinValues(args []string) []string {
	args = slices.Clone(args)
	for i := 0; i+1 < len(args); i++ {
		mayTakeValue := slices.ContainsFunc(r.Report, func(flag *pflag.Flag) bool {
			return args[i] == "--"+flag.Name && flag.NoOptDefVal != "" && flag.Value.Type() != "bool"
		})
		if mayTakeValue && !strings.HasPrefix(args[i+1], "-") {
			args = slices.Replace(args, i, i+2, args[i]+"="+args[i+1])
		}
	}
	return args
}
