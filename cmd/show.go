package cmd

import (
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/helm-diff2/helm-diff2/internal/secrets"
	"github.com/helm-diff2/helm-diff2/plan"
)

func (a *app) showCommand() *cobra.Command {
	var flags reportFlags
	return newCommand(&cobra.Command{
		Use:     "show PLAN...",
		Short:   "Print saved plans in any format, merged into one",
		Long:    "Print saved plans in any format, merged into one. A PLAN is a file, a folder of .json files, or - for stdin.",
		Example: "  helm diff2 show plans/ --output markdown",
		Args:    arguments(1, math.MaxInt, "at least one PLAN"),
		RunE: func(_ *cobra.Command, args []string) error {
			out, err := flags.output(a)
			if err != nil {
				return err
			}
			merged := plan.New()
			for _, argument := range args {
				paths, err := planFiles(argument)
				if err != nil {
					return err
				}
				for _, path := range paths {
					saved, err := readPlan(path)
					if err != nil {
						return fmt.Errorf("cannot read the plan %s: %w", path, err)
					}
					merged.Releases = append(merged.Releases, saved.Releases...)
				}
			}
			out.many = len(merged.Releases) > 1
			out.warnOfUnknownKinds(changedKinds(merged))
			if out.maskSecrets {
				masker := secrets.NewMasker(merged.Releases)
				for i, release := range merged.Releases {
					merged.Releases[i] = masker.Release(release)
				}
			}
			if err := out.print(merged, merged); err != nil {
				return err
			}
			return out.conclude(merged)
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
