package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/output/report"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
	"github.com/helm-diff2/helm-diff2/internal/source/settings"
	"github.com/helm-diff2/helm-diff2/internal/support/suggest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// batchTarget is one file or folder to plan, with all its flags.
type batchTarget struct {
	chosenSource
	// name is that in the settings file, or else its path. It is empty for a single one that has no name.
	name, inFile string
	job          jobFlags
	// own names the flags that it does not share with the others.
	own []string
	// isAlone says that no other target may deploy to its cluster.
	isAlone bool
	// former is as in settings.Section.
	former bool
}

// savedName is the name that its releases have in a folder of plans.
func (t batchTarget) savedName() string { return cmp.Or(t.name, targetName(t.absolute())) }

// readTargets gives the command the flags of the settings file, and returns what to plan and how a pull request edits that file.
func (b *batchRun) readTargets(ctx context.Context, args []string) ([]batchTarget, []check.RuleEdit, error) {
	named, err := chosenSources(b.flags.sources, args)
	switch {
	case err != nil:
		return nil, nil, usageError(b.command, err.Error())
	case len(named) > 0 && len(b.flags.targets) > 0:
		return nil, nil, usageError(b.command, "--target picks from "+settings.Name+", so it goes with no FILE or other source")
	}
	file, inRepository := settingsFile{app: b.app, given: b.command.Flags(), comments: b.flags.report.comment.asked()}, "."
	if len(named) > 0 {
		file.namesSources, inRepository = true, named[0].path
	}
	if b.flags.base.ref != "" {
		if err := b.openBase(ctx, inRepository, b.flags.helm.target("").Timeout); err != nil {
			return nil, nil, err
		}
		file.withBase = b.withBase
	}
	commandLine := settings.Given(b.command.Flags())
	inForce, err := file.apply()
	if err != nil {
		return nil, nil, err
	}
	sections := inForce.Targets
	if len(named) > 0 {
		sections = []settings.Section{inForce.Shared}
	}
	var all []batchTarget
	for _, section := range sections {
		targets, err := targetsIn(section, inForce.Shared, commandLine, args)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", settings.Name, err)
		}
		all = append(all, targets...)
	}
	if err := cmp.Or(strayFlag(commandLine, all), b.unknownTarget(all)); err != nil {
		return nil, nil, usageError(b.command, err.Error())
	}
	if len(all) == 0 {
		return nil, nil, nothingToPlan(b.command, file.dir())
	}
	return b.picked(withNames(all)), inForce.Edits, nil
}

// targetsIn returns a target for each path of a section, with sources and flags of its own.
func targetsIn(section, shared settings.Section, commandLine settings.Values, args []string) (targets []batchTarget, _ error) {
	flags, set := newBatchFlags()
	if err := errors.Join(commandLine.Apply(set), section.Values.Apply(set), flags.report.gate.joinLists(set)); err != nil {
		return nil, err
	}
	job := jobFlags{given: cmdline.Values(set), atBase: cmdline.Values(set)}
	maps.Copy(job.atBase, section.AtBase)
	own := slices.DeleteFunc(slices.Collect(maps.Keys(section.Values)), func(key string) bool { return slices.Equal(section.Values[key], shared.Values[key]) })
	chosen, err := chosenSources(flags.sources, slices.Concat(args, section.Values[settings.ListKey]))
	for _, one := range chosen {
		target := batchTarget{chosenSource: one, name: section.Name, inFile: section.Name, job: job, own: own, former: section.Former}
		if len(chosen) > 1 && section.Name != "" {
			target.name += " " + targetName(one.absolute())
		}
		targets = append(targets, target)
	}
	return targets, err
}

// withNames gives each of several targets a name, and tells a former one from its successor.
func withNames(targets []batchTarget) []batchTarget {
	hasCurrent := slices.ContainsFunc(targets, func(t batchTarget) bool { return !t.former })
	named := slices.Clone(targets)
	for i := range named {
		target := &named[i]
		if target.isAlone = len(targets) == 1; !target.isAlone {
			target.name = target.savedName()
		}
		// Where the pull request takes all targets away, those of the base are all that there is to judge it by.
		if target.former = target.former && hasCurrent; target.former {
			target.name += " (as at the base)"
		}
	}
	return named
}

func (b *batchRun) picked(targets []batchTarget) []batchTarget {
	if len(b.flags.targets) == 0 {
		return targets
	}
	targets = slices.DeleteFunc(targets, func(t batchTarget) bool { return !slices.Contains(b.flags.targets, t.inFile) })
	// A former target that is asked for by name must not fail in silence.
	for i, target := range targets {
		targets[i].former = target.former && slices.ContainsFunc(targets, func(t batchTarget) bool { return t.inFile == target.inFile && !t.former })
	}
	return targets
}

func (b *batchRun) unknownTarget(targets []batchTarget) error {
	var names []string
	for _, target := range targets {
		if target.inFile != "" && !slices.Contains(names, target.inFile) {
			names = append(names, target.inFile)
		}
	}
	// A job whose variable is not set must not be taken to mean all.
	if b.command.Flags().Changed("target") && len(b.flags.targets) == 0 {
		return errors.New("--target is empty; give it a name, or leave it out")
	}
	for _, name := range b.flags.targets {
		switch {
		case len(names) == 0:
			return errors.New("--target needs a " + settings.Name + " with targets, at the top of the repository")
		case !slices.Contains(names, name):
			return fmt.Errorf("%s has no target %q%s, only %s", settings.Name, name, suggest.Hint(name, names), strings.Join(names, ", "))
		}
	}
	return nil
}

// strayFlag refuses a flag of the command line whose source no target has. One of the file may be meant for another run.
func strayFlag(commandLine settings.Values, targets []batchTarget) error {
	keys := settingsKeys()
	inUse := func(key string) bool {
		return slices.ContainsFunc(targets, func(t batchTarget) bool { return t.key == key })
	}
	for _, name := range slices.Sorted(maps.Keys(commandLine)) {
		if needed := keys.Needed(name, inUse); needed != nil {
			return fmt.Errorf("--%s needs %s", name, strings.Join(dashed(needed), " or "))
		}
	}
	return nil
}

// besideItsSuccessor keeps those plans of a former target that tell more than the pull request's own. It fails no run
// by an error, as the edit may be what repairs it, and that edit has a warning.
func (b *batchRun) besideItsSuccessor(target batchTarget, planned []run.Result, err error, current []run.Result) []run.Result {
	if err != nil || slices.ContainsFunc(planned, func(r run.Result) bool { return r.Release.Status == plan.Failed }) {
		fmt.Fprintf(b.app.stderr, "Note: the target %s can no longer be planned in whole.\n", report.Printable(target.name))
	}
	return slices.DeleteFunc(planned, func(former run.Result) bool {
		isTold := slices.ContainsFunc(current, func(r run.Result) bool {
			isSuccessor := r.Release.Target+" (as at the base)" == target.name && r.Target.ID() == former.Target.ID()
			return isSuccessor && r.Release.Status == former.Release.Status && reflect.DeepEqual(r.Release.Changes, former.Release.Changes)
		})
		return isTold || former.Release.Status == plan.Unchanged || former.Release.Status == plan.Failed
	})
}

// targetName is an absolute path as it counts from the top of its repository, or else from the working folder. So it is
// the same in each clone, and wherever in that the command runs.
func targetName(path string) string {
	from, _ := os.Getwd()
	for dir := from; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if checkout.Exists(filepath.Join(dir, ".git")) {
			from = dir
			break
		}
	}
	if relative, err := filepath.Rel(from, path); err == nil && filepath.IsLocal(relative) {
		path = relative
	}
	return filepath.ToSlash(path)
}
