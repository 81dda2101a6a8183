package cmd

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helm-diff2/helm-diff2/internal/output/report"
	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/support/wholefile"
	"github.com/helm-diff2/helm-diff2/plan"
)

// subject is what a command line asks about. A run replaces the saved plans of an earlier one only if both
// have the same command, subject and cluster.
type subject struct {
	// release is empty unless the command line names just one.
	release string
	// details tell apart the questions that one command can ask of one release, or that name a list.
	details []string
	// list says that the details choose releases, and have no bearing on the plan of one.
	list      bool
	operation plan.Operation
}

// planningCommand is how a command that makes plans finds its subject, also in a command line that has a mistake.
type planningCommand struct {
	command *cobra.Command
	// name is upgrade for the bare command too.
	name    string
	helm    *helmFlags
	subject func(args []string) subject
}

// savesPlans makes the command keep its plans in HELM_DIFF_PLAN_DIR.
func (a *app) savesPlans(command *cobra.Command, flags *planFlags, about func(args []string) subject) *cobra.Command {
	a.planning = append(a.planning, planningCommand{command: command, name: command.Name(), helm: &flags.helm, subject: about})
	run := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		a.running = command
		if err := a.openPlanDir(command); err != nil {
			return err
		}
		return run(command, args)
	}
	return command
}

// ofRelease is the subject of a command whose first argument is the release.
func ofRelease(operation plan.Operation) func([]string) subject {
	return func(args []string) subject {
		return subject{release: strings.Join(args[:min(len(args), 1)], ""), operation: operation}
	}
}

// ofRevisions is the subject of a command whose arguments are a release and its revisions.
func ofRevisions(args []string) subject {
	about := ofRelease(plan.Compare)(args)
	about.details = args[min(len(args), 1):]
	return about
}

// planDir is HELM_DIFF_PLAN_DIR for one run.
type planDir struct {
	path, command string
	subject       subject
	target        run.Target
	// targets are those that a batch takes its releases from.
	targets []batchTarget
	// ended says that the run's plans have taken the place of the failure.
	ended bool
}

// openPlanDir leaves a failed plan until the run has ended, as a run that is killed cannot write one.
func (a *app) openPlanDir(command *cobra.Command) error {
	i := slices.IndexFunc(a.planning, func(p planningCommand) bool { return p.command == command })
	path := os.Getenv("HELM_DIFF_PLAN_DIR")
	savesPlans := i >= 0 && path != ""
	if !savesPlans || a.planDir != nil {
		return nil
	}
	// Else a second run would pass, with the first one's plan taken for reviewed.
	if expected, _ := command.Flags().GetString("expect"); holdsReviewed(path, cmp.Or(expected, os.Getenv("HELM_DIFF_EXPECT"))) {
		return nil
	}
	planning := a.planning[i]
	about := planning.subject(command.Flags().Args())
	a.planDir = &planDir{path: path, command: planning.name, subject: about, target: planning.helm.target(about.release)}
	return a.planDir.fail("the run did not finish: it was stopped, it ran out of memory, or it is still going; see its log")
}

// saveFailure sees to it that a comment made of the folder cannot pass over an error.
func (a *app) saveFailure(command *cobra.Command, message string) error {
	if err := a.openPlanDir(command); err != nil || a.planDir == nil || a.planDir.ended {
		return err
	}
	return a.planDir.fail(message)
}

func (d *planDir) fail(message string) error {
	failed := plan.Release{
		Name: cmp.Or(d.subject.release, d.command), KubeContext: d.target.Cluster.Context,
		Operation: d.subject.operation, Status: plan.Failed, Impact: plan.ImpactReview, Error: message,
	}
	if d.subject.release != "" {
		failed.Namespace = d.target.Namespace
	}
	err := d.write(d.target, failed, report.Options{})
	// With nothing written, a second try would only repeat the error.
	d.ended = err != nil
	return err
}

// save writes a plan for each release. The failure goes last, so that the folder is never green by halves.
func (d *planDir) save(results []run.Result, p plan.Plan, options report.Options) error {
	for i, result := range results {
		if err := d.write(result.Target, p.Releases[i], options); err != nil {
			return err
		}
	}
	d.ended = true
	if d.subject.release != "" {
		// Its plan has the failure's file.
		return nil
	}
	failure, _ := d.files(d.target, "")
	return remove(failure)
}

func (d *planDir) write(target run.Target, release plan.Release, options report.Options) error {
	var list string
	for _, from := range d.targets {
		if name := from.savedName(); target.Name != "" && cmp.Or(release.Target, name) == name {
			// Two targets of the settings file may have one path.
			if list, release.Target = from.absolute(), name; from.inFile != "" || from.former {
				list += " " + name
			}
		}
	}
	path, unresolved := d.files(target, list)
	format, err := report.Named("plan")
	var data []byte
	if err == nil {
		data, err = format.Render(plan.New(release), options)
	}
	if err = cmp.Or(err, os.MkdirAll(d.path, 0o750)); err == nil {
		err = wholefile.Write(path, data)
	}
	if err != nil {
		return fmt.Errorf("cannot save the plan to HELM_DIFF_PLAN_DIR: %w", err)
	}
	if unresolved == path || !holdsFailure(unresolved) {
		return nil
	}
	return remove(unresolved)
}

// files returns the place of a target's plan, and that which it has while the kubeconfig is missing or damaged. list
// is the file or folder that has the release, if any.
func (d *planDir) files(target run.Target, list string) (path, unresolved string) {
	details := d.subject.details
	if d.subject.list && target.Name != "" {
		details = nil
	}
	if list != "" {
		details = []string{list}
	}
	name := func(context, server string) string {
		// The hash keeps the name short, and unlike others also where case does not count.
		const longest = 180
		parts := []string{target.Namespace, target.Name, target.Environment, context, d.command}
		if target.DeclaredBy != nil {
			parts = append(parts, target.DeclaredBy.String())
		}
		hash := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", parts, details, server))
		readable := url.QueryEscape(strings.Join(parts, "_"))
		return filepath.Join(d.path, fmt.Sprintf("%s_%x.json", readable[:min(len(readable), longest)], hash[:6]))
	}
	return name(target.Cluster.Destination()), name(target.Cluster.Context, target.Cluster.APIServer)
}

func holdsFailure(path string) bool {
	saved, err := readPlan(path)
	return err == nil && saved.Status() == plan.Failed
}

func remove(path string) error {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot remove an earlier failure from HELM_DIFF_PLAN_DIR: %w", err)
	}
	return nil
}
