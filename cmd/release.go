package cmd

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helm-diff2/helm-diff2/internal/planner"
	"github.com/helm-diff2/helm-diff2/plan"
)

func (a *app) releaseCommand() *cobra.Command {
	var flags planFlags
	command := newCommand(&cobra.Command{
		Use:               "release [NAMESPACE/]RELEASE [NAMESPACE/]RELEASE",
		Short:             "Compare two releases of one chart, template by template",
		Example:           "  helm diff2 release staging/web prod/web",
		Args:              arguments(2, 2, "two releases"),
		ValidArgsFunction: flags.helm.completeReleases(2),
		RunE: func(command *cobra.Command, args []string) error {
			target, out, err := flags.start(a, "")
			if err != nil {
				return err
			}
			var releases [2]planner.Revision
			for i, text := range args {
				releases[i] = planner.Revision{Namespace: target.Namespace, Name: text}
				if namespace, name, qualified := strings.Cut(text, "/"); qualified {
					releases[i] = planner.Revision{Namespace: cmp.Or(namespace, target.Namespace), Name: name}
				}
			}
			target.Namespace, target.Name = releases[1].Namespace, releases[1].Name
			request := planner.Revisions{Target: target, From: releases[0], To: releases[1]}
			return out.deliver(command.Context(), out.planner().Releases(command.Context(), request))
		},
	}, planVariables(), &flags)
	return a.savesPlans(command, &flags, func(args []string) subject {
		return subject{details: args, operation: plan.Compare}
	})
}
