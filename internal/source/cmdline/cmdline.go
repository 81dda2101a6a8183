// Package cmdline turns the flags of `upgrade` into types, whether they stand on the command line or are those that a
// list or a helmfile gives to one of its releases.
package cmdline

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	byhelm "github.com/helm-diff2/helm-diff2/internal/deploy/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/load"
	"github.com/helm-diff2/helm-diff2/internal/review/expect"
	"github.com/helm-diff2/helm-diff2/internal/review/gate"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Output is what the reports and the exit status of a run ask of its plans.
type Output struct {
	// Explain says that a report tells why a release changes. NeedsFields says that one needs more of a change than its text.
	Explain, NeedsFields bool
	// Suppress holds the values of --suppress, and NamesKind reports whether one of them stands for a kind.
	Suppress  []string
	NamesKind func(name, kind string) bool
	FailOn    gate.FailOn
	MaxImpact plan.Impact
	// Reviewed is nil without --expect.
	Reviewed expect.Reviewed
	// AsHelmDiff says that the run stands in for helm-diff.
	AsHelmDiff bool
}

func (o Output) suppresses(kind string) bool {
	return slices.ContainsFunc(o.Suppress, func(name string) bool { return o.NamesKind(name, kind) })
}

// Upgrade is the flags that `upgrade` has beside those of every plan.
type Upgrade struct {
	Mode
	revision uint
}

// Register adds them.
func (u *Upgrade) Register(f *pflag.FlagSet) {
	u.Mode.Register(f)
	f.UintVar(&u.revision, "revision", 0, "compare with this revision, and not with the deployed one")
	RegisterRender(f, &u.Spec)
	RegisterChart(f, &u.Spec.Source)
	registerDeploy(f, &u.Flags)
}

// Unit returns the upgrade of a release to a chart.
func (u *Upgrade) Unit(target source.Target, chart string, out Output) source.Unit {
	spec, flags := u.Spec, u.Options(out)
	spec.Source.Chart, spec.Options.Labels = chart, flags.Labels
	spec.Source.Keyring = cmp.Or(spec.Source.Keyring, DefaultKeyring())
	// Scripts that were written for helm-diff give --create-namespace to the upgrade alone.
	if out.AsHelmDiff && flags.Install {
		flags.AllowUnreleased = true
	}
	deployer := byhelm.CommandLine{AsHelmDiff: out.AsHelmDiff, StorageNamespace: target.StorageNamespace}
	target.Revision = int(u.revision)
	// lookup must read what it read for the review, which may have run under the other name.
	if binding := out.Reviewed.BindingOf(target.Namespace, target.Name); binding != nil {
		deployer.AsHelmDiff = binding.AsHelmDiff
	}
	return source.Unit{Target: target, Deployer: deployer, Flags: flags, Input: load.Input{Spec: spec}}
}

// FlagsAndFiles is the fingerprint of a unit that is made from nothing else.
const FlagsAndFiles = "flags and files"

// WithoutCluster returns the flags as they hold under --base.
func WithoutCluster(flags deploy.Flags) deploy.Flags {
	flags.DryRun, flags.ThreeWay = deploy.DryRunClient, false
	return flags
}

// DefaultKeyring is GnuPG's, as in Helm.
func DefaultKeyring() string {
	home, _ := os.UserHomeDir()
	return filepath.Join(cmp.Or(os.Getenv("GNUPGHOME"), filepath.Join(home, ".gnupg")), "pubring.gpg")
}
