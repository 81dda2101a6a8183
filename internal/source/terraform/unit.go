package terraform

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	byterraform "github.com/helm-diff2/helm-diff2/internal/deploy/terraform"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/load"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
)

// unit returns the one for a step, without its needs.
func (r reader) unit(s step) source.Unit {
	subject, args := s.to, (*arguments)(nil)
	if subject != nil {
		args = subject.after
	} else {
		subject, args = s.from, s.from.before
	}
	unit := r.withArguments(subject, args, s.action == byterraform.Update || s.action == byterraform.Keep)
	deployer := byterraform.Resource{
		Address: subject.Address, Program: subject.program(), Action: s.action, BuiltIn: args.provider.helm, Notes: s.notes,
		ReusesName: args.Replace, UpgradeInstall: args.UpgradeInstall, RecreatePods: args.RecreatePods, CreatesFirst: s.from == s.to,
	}
	if s.from != nil {
		before := s.from.before
		deployer.State = byterraform.State{Revision: before.Metadata.Revision, HasWriteOnly: before.WriteOnlyRevision > 0, NoHooks: before.DisableWebhooks}
		deployer.State.Values, _ = before.values() // They have been applied.
	}
	switch s.action {
	case byterraform.Destroy:
		unit.Absent, unit.Err = true, subject.err
		if s.last {
			// Units of one environment are uninstalled first, and would make room for what this one is in the way of.
			unit.Environment = "destroyed last"
		}
	case byterraform.Keep:
		unit = r.kept(unit, args, deployer.State)
	default:
		unit, deployer = r.written(s, unit, deployer)
	}
	unit.Deployer = deployer
	return unit
}

// withArguments returns a unit that has all of them that Helm's command line has too.
func (r reader) withArguments(subject *resource, args *arguments, updates bool) source.Unit {
	unit := r.Like
	unit.Name, unit.Namespace, unit.StorageNamespace, unit.Fingerprint = args.Name, args.Namespace, "", ""
	if r.root != (source.Release{}).Path(".") {
		unit.Dir = r.root
	}
	if unit.Cluster.Context = subject.context; subject.context != r.Like.Cluster.Context {
		unit.ClusterHint = fmt.Sprintf("%s goes to the context %s. To name another, pass --terraform-context; to read no cluster, --dry-run=client", subject.Address, subject.context)
	}
	if unit.Flags = args.flags(r.Like.Flags, updates); !r.asksCluster() {
		unit.Flags = cmdline.WithoutCluster(unit.Flags)
	}
	values, err := args.values()
	if err != nil {
		unit.Err = fmt.Errorf("%s: %w", subject.Address, err)
	}
	unit.Input.Source, unit.Input.Options, unit.Input.Origin = args.chart(r.root), args.options(r.root, updates), load.Origin{}
	unit.Input.Evaluated = &load.Evaluated{Values: values, Secrets: subject.sensitive()}
	for _, one := range subject.block.writeOnly() {
		unit.Input.Evaluated.Secrets = append(unit.Input.Evaluated.Secrets, spellings(one.Value, one.Type)...)
	}
	return unit
}

// kept spares the download of a chart that cannot have changed, unless the release's values have.
func (r reader) kept(unit source.Unit, args *arguments, state byterraform.State) source.Unit {
	switch hasDrifted := args.recorded(state.Values) != nil; {
	case hasDrifted && !args.ReuseValues:
	case !r.asksCluster():
		unit.Fingerprint = "no change"
	case !isOnDisk(unit.Input.Source):
		unit.Input.Source = helm.Source{}
	}
	return unit
}

// written adds what is not known of a release that is installed or upgraded.
func (r reader) written(s step, unit source.Unit, d byterraform.Resource) (source.Unit, byterraform.Resource) {
	args, unknown, values := s.to.after, s.to.unknown, unit.Input.Evaluated
	if isOnDisk(unit.Input.Source) {
		// The provider takes the version from the chart.
		unknown.guessed = slices.DeleteFunc(slices.Clone(unknown.guessed), func(name string) bool { return name == "version" })
	}
	if unknown.chart {
		unit.Input.Source = helm.Source{}
	}
	d.Unchecked, d.HasPlaceholders = unknown.limits(d.Address), unknown.any()
	if len(unknown.guessed) > 0 {
		d.Notes = append(d.Notes, deploy.ValuesIncomplete{})
	}
	// An update gives set_wo to Helm only if its revision goes up.
	if updates := s.action == byterraform.Update; args.WriteOnlyRevision > 0 && (!updates || args.WriteOnlyRevision > s.from.before.WriteOnlyRevision) {
		items := s.to.block.writeOnly()
		d.WriteOnly, d.HasPlaceholders = byterraform.WriteOnly{Placeholder: args.writeOnlyPlaceholder(), Named: len(items) > 0}, true
		values.Values, d.Unchecked = withWriteOnly(values.Values, items, d.WriteOnly.Placeholder), append(d.Unchecked, writeOnlyLimit(d))
	}
	d.MayChange = d.HasPlaceholders
	if s.action == byterraform.Update && len(values.Values) == 0 && len(d.State.Values) > 0 && !args.ResetValues && !d.HasPlaceholders {
		d.Notes = append(d.Notes, deploy.ValuesKept{})
	}
	if blind := r.offlineLimits(s, d); len(blind) > 0 {
		d.Unchecked, d.MayChange = append(d.Unchecked, blind...), true
	}
	return unit, d
}

func writeOnlyLimit(d byterraform.Resource) side.Unchecked {
	if d.WriteOnly.Named {
		return side.Unchecked{Message: fmt.Sprintf("The values of set_wo of %s are write-only. The text %s stands in.", d.Address, d.WriteOnly.Placeholder)}
	}
	return side.Unchecked{Message: fmt.Sprintf("The keys and values of set_wo of %s are write-only. The text %s stands in where the release's record has one; "+
		"any other is missing here.", d.Address, d.WriteOnly.Placeholder)}
}

// offlineLimits says where the state does not tell what an update or a replacement starts from.
func (r reader) offlineLimits(s step, d byterraform.Resource) (limits []side.Unchecked) {
	if r.asksCluster() || s.action == byterraform.Create {
		return nil
	}
	if old := oldArguments(s).chart(r.root); r.Base == nil && isOnDisk(old) && old.Chart == s.to.after.chart(r.root).Chart {
		limits = append(limits, side.Unchecked{
			Message: fmt.Sprintf("The chart is on disk, and as it is now it stands for the deployed version %s too. So an edit of it does not show.", s.from.before.Version),
			Fix:     "Pass --base with the commit that is applied, or plan against the cluster.",
		})
	}
	if s.action == byterraform.Update && d.State.HasWriteOnly && d.WriteOnly.Placeholder == "" && len(s.to.block.writeOnly()) == 0 && !s.to.after.ReuseValues {
		limits = append(limits, side.Unchecked{
			Message: "The provider gives set_wo to Helm only when set_wo_revision goes up, so this update may drop those values.",
			Fix:     "Raise set_wo_revision, or plan against the cluster.",
		})
	}
	return limits
}

// oldArguments returns those of the state, with the logins of today, and with the chart's place, which an import does not record.
func oldArguments(s step) *arguments {
	old := *s.from.before
	if s.from != s.to {
		return &old
	}
	next := s.to.after
	if s.from.Change.Importing != nil {
		old.Chart, old.Repository = next.Chart, next.Repository
	}
	if old.Repository == next.Repository {
		old.Username, old.Password = cmp.Or(next.Username, old.Username), cmp.Or(next.Password, old.Password)
	}
	return &old
}

// oldUnit returns the release as the state has it, for a plan that asks no cluster. Under --base, a chart on disk is that commit's.
func (r reader) oldUnit(s step, next source.Unit) source.Unit {
	args := oldArguments(s)
	unit := r.withArguments(s.from, args, s.action == byterraform.Keep)
	unit.Environment, unit.Deployer, unit.Fingerprint = next.Environment, next.Deployer, next.Fingerprint
	if r.Base != nil {
		unit.Input.Origin.Base = r.Base.Base
	}
	values := unit.Input.Evaluated
	if recorded := args.recorded(values.Values); recorded != nil {
		values.Values = recorded
	}
	if args.WriteOnlyRevision > 0 && s.action != byterraform.Keep {
		values.Values = withWriteOnly(values.Values, s.from.block.writeOnly(), args.writeOnlyPlaceholder())
	}
	return unit
}
