package cmd

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/plan"
)

func (a *app) releaseCommand() *cobra.Command {
	var flags planFlags
	var contexts releaseContexts
	command := newCommand(&cobra.Command{
		Use:               "release [NAMESPACE/]RELEASE [NAMESPACE/]RELEASE",
		Short:             "Compare two releases of one chart, template by template",
		Example:           "  helm diff2 release staging/web prod/web\n  helm diff2 release web web --old-kube-context staging --new-kube-context prod",
		Args:              arguments(2, 2, "two releases"),
		ValidArgsFunction: flags.helm.completeReleases(2),
		RunE: func(command *cobra.Command, args []string) error {
			target, out, err := flags.start(a, "")
			if err != nil {
				return err
			}
			request, err := contexts.request(target, args, flags.helm.Namespace != "")
			if err != nil {
				return err
			}
			return out.deliver(command.Context(), out.planner().Releases(command.Context(), request))
		},
	}, planVariables(), &flags)
	command.Flags().StringVar(&contexts.old, "old-kube-context", "", "context of the first release, in place of --kube-context")
	command.Flags().StringVar(&contexts.new, "new-kube-context", "", "context of the second release, in place of --kube-context")
	return a.savesPlans(command, &flags, func(args []string) subject {
		if contexts != (releaseContexts{}) {
			args = append(slices.Clip(args), contexts.old, contexts.new)
		}
		return subject{details: args, operation: plan.Compare}
	})
}

// releaseContexts are those of the two releases, where they have their own.
type releaseContexts struct{ old, new string }

func (c releaseContexts) request(target run.Target, args []string, namespaceGiven bool) (run.Revisions, error) {
	ownContexts := c != releaseContexts{}
	if overridden := target.Cluster.APIServer + target.Cluster.Token; ownContexts && overridden != "" {
		return run.Revisions{}, errors.New("--kube-apiserver and --kube-token would hold for both contexts; " +
			"with --old-kube-context or --new-kube-context, put them into the kubeconfig")
	}
	// Helm takes -n for itself, and hands on a namespace whether it was given or not.
	if ownContexts && target.Namespace != target.Cluster.DefaultNamespace() {
		namespaceGiven = true
	}
	var releases [2]run.Revision
	for i, context := range []string{c.old, c.new} {
		release := run.Revision{Namespace: target.Namespace, Name: args[i]}
		if ownContexts {
			settings := target.Cluster
			settings.Context = cmp.Or(context, settings.Context)
			release.Cluster = &settings
			if own := settings.DefaultNamespace(); !namespaceGiven && own != "default" {
				release.Namespace = own
			}
		}
		if namespace, name, qualified := strings.Cut(args[i], "/"); qualified {
			release.Namespace, release.Name = cmp.Or(namespace, release.Namespace), name
		}
		releases[i] = release
	}
	target.Namespace, target.Name = releases[1].Namespace, releases[1].Name
	target.Cluster.Context = cmp.Or(c.new, target.Cluster.Context)
	return run.Revisions{Target: target, From: releases[0], To: releases[1]}, nil
}
