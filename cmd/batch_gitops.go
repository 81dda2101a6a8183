package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/checkout"
	"github.com/helm-diff2/helm-diff2/internal/deadline"
	v4 "github.com/helm-diff2/helm-diff2/internal/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/parallel"
	"github.com/helm-diff2/helm-diff2/internal/planner"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/argocd"
	"github.com/helm-diff2/helm-diff2/internal/source/flux"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
)

// gitopsSource is a repository of Flux or of Argo CD.
type gitopsSource struct {
	flux, argocd string
	standIns     []string
}

func (g *gitopsSource) register(f *pflag.FlagSet) {
	f.StringVar(&g.flux, "flux", "", "plan what Flux deploys from this folder of a cluster")
	f.StringVar(&g.argocd, "argocd", "", "plan the Applications and ApplicationSets of Argo CD in this file or folder")
	f.StringArrayVar(&g.standIns, "source", nil, "read a git or chart repository from elsewhere: URL=PATH_OR_URL (repeatable)")
}

func (g *gitopsSource) path() string { return cmp.Or(g.flux, g.argocd) }

func (g *gitopsSource) chosen([]string) (bool, error) {
	switch {
	case g.flux != "" && g.argocd != "":
		return true, errors.New("give either --flux or --argocd")
	case g.path() == "" && len(g.standIns) > 0:
		return false, errors.New("--source needs --flux or --argocd")
	}
	return g.path() != "", nil
}

func (g *gitopsSource) names([]string) []string {
	if g.path() == "" {
		return nil
	}
	return []string{source.Release{}.Path(g.path())}
}

func (g *gitopsSource) plan(ctx context.Context, run batchRun) ([]planner.Result, error) {
	// The repository says all about its entries but how closely to look, and how to show them.
	like, rules, err := run.reader.member(source.Release{Name: "entry"})
	if err != nil {
		return nil, err
	}
	guard := cmp.Or(run.reader.guard, &checkout.Guard{})
	if run.base.ref != "" {
		if guard, err = run.openBase(ctx, checkout.OpenSparse, g); err != nil {
			return nil, err
		}
		like.Flags = withoutCluster(like.Flags)
	}
	plans := guardedPlanner(guard)
	head, base, err := g.read(ctx, run, guard, plans, like)
	if err != nil {
		return nil, err
	}
	// What the deployer takes from a Secret may stand anywhere, so every format masks it.
	if slices.ContainsFunc(slices.Concat(head, base), func(entry gitops.Entry) bool { return len(entry.Secrets) > 0 }) {
		rules.maskSecrets, like.Diff.TextOnly = true, false
	}
	run.reader.out.own = slices.Repeat([]ownRules{rules}, 2*(len(head)+len(base)))
	if guard.Base != nil {
		before, after := planner.DeclaredListings(like, base, head)
		return plans.Change(ctx, before, after, run.concurrency, run.progress(len(after.Entries)))
	}
	members := make([]planner.Member, len(head))
	for i, entry := range head {
		members[i] = like.Declaring(entry)
	}
	return plans.Batch(ctx, members, g.flux != "", run.concurrency, run.progress(len(members)))
}

// read returns the entries of the working tree, and those of the base if there is one.
func (g *gitopsSource) read(ctx context.Context, run batchRun, guard *checkout.Guard, plans *planner.Planner, like planner.Member) (head, base []gitops.Entry, err error) {
	remotes, err := gitops.NewRemotes(g.standIns, run.private.make)
	if err != nil {
		return nil, nil, err
	}
	remotes.RepositoryConfig = cmp.Or(like.Repositories.RepositoryConfig, v4.Environment().RepositoryConfig)
	entries := func(at source.Checkout) ([]gitops.Entry, error) {
		return deadline.Within(ctx, run.helm.timeout, func(ctx context.Context) ([]gitops.Entry, error) {
			repositories, err := remotes.Side(ctx, at, g.path())
			if err != nil {
				return nil, err
			}
			read := argocd.Read
			if g.flux != "" {
				read = flux.Read
			}
			return read(ctx, plans.Reader(repositories, like, at.Base != nil), repositories.Start)
		})
	}
	atBase := source.Checkout{Guard: guard, Private: run.private.make, Base: guard.Base}
	var baseErr error
	err = parallel.All(
		func() (err error) {
			head, err = entries(source.Checkout{Guard: guard, Private: run.private.make})
			if _, missing := os.Stat(g.path()); err != nil && errors.Is(missing, fs.ErrNotExist) {
				return fmt.Errorf("%w; give --flux or --argocd a path of the repository, from the current folder", err)
			}
			return err
		},
		func() error {
			if guard.Base != nil && !atBase.Lacks(g.path()) {
				base, baseErr = entries(atBase)
			}
			return nil
		})
	if err == nil && len(head)+len(base) == 0 {
		err = fmt.Errorf("%s declares nothing to deploy; check the path", g.path())
	}
	remotes.DoubtUnsearched(guard.Base, head, base)
	if baseErr != nil {
		// A base that cannot be read must not stand in the way of its repair.
		for _, entry := range head {
			entry.Inputs, entry.Unrenderable = "", baseErr
			base = append(base, entry)
		}
	}
	return head, base, err
}
