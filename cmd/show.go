package cmd

import (
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/plan"
)

func (a *app) showCommand() *cobra.Command {
	var flags reportFlags
	return newCommand(&cobra.Command{
		Use:     "show PLAN...",
		Short:   "Print saved plans in any format, merged into one",
		Long:    "Print saved plans in any format, merged into one. A PLAN is a file, a folder of .json files, or - for stdin.\nIt also takes its flags from .helm-diff2.yaml.",
		Example: "  helm diff2 show plans/ --output markdown",
		Args:    arguments(1, math.MaxInt, "at least one PLAN"),
		RunE: func(command *cobra.Command, args []string) error {
			file := settingsFile{app: a, given: command.Flags(), comments: flags.comment.asked(), namesSources: true}
			if _, err := file.apply(); err != nil {
				return err
			}
			out, err := flags.output(a)
			if err != nil {
				return err
			}
			plans, err := readPlans(args...)
			if err != nil {
				return err
			}
			merged := plan.New()
			for _, saved := range plans {
				for _, release := range saved.Releases {
					merged.Releases = append(merged.Releases, out.judgedAgain(release))
				}
			}
			out.saved, out.many = true, len(merged.Releases) > 1
			out.warnOfUnknownKinds(changedKinds(merged))
			if out.maskSecrets {
				masker := secrets.NewMasker(merged.Releases)
				for i, release := range merged.Releases {
					merged.Releases[i] = masker.Release(release, nil)
				}
			}
			if err := out.print(command.Context(), merged, merged); err != nil {
				return err
			}
			return cmp.Or(out.comment(command.Context(), merged), out.conclude(merged))
		},
	}, reportVariables(), &flags)
}

func changedKinds(p plan.Plan) []string {
	var kinds []string
	for _, release := range p.Releases {
		for _, change := range release.Changes {
			kinds = append(kinds, change.Kind)
		}
	}
	return kinds
}

// readPlans reads files, and the .json files of folders.
func readPlans(places ...string) ([]plan.Plan, error) {
	var plans []plan.Plan
	for _, place := range places {
		paths, err := planFiles(place)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			saved, err := readPlan(path)
			if err != nil {
				return nil, fmt.Errorf("cannot read the plan %s: %w", path, err)
			}
			plans = append(plans, saved)
		}
	}
	return plans, nil
}

func planFiles(path string) ([]string, error) {
	if info, _ := os.Stat(path); info == nil || !info.IsDir() {
		return []string{path}, nil
	}
	names, err := fs.Glob(os.DirFS(path), "*.json")
	if len(names) == 0 {
		return nil, cmp.Or(err, fmt.Errorf("there is no plan in %s; is HELM_DIFF_PLAN_DIR set for the run that makes them?", path))
	}
	for i, name := range names {
		names[i] = filepath.Join(path, name)
	}
	return names, nil
}

func readPlan(path string) (plan.Plan, error) {
	if path == "-" {
		return plan.Read(os.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return plan.Plan{}, err
	}
	defer file.Close()
	return plan.Read(file)
}
