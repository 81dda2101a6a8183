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

	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/argocd"
	"github.com/helm-diff2/helm-diff2/internal/source/flux"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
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

func (g *gitopsSource) plan(ctx context.Context, batch batchRun) ([]run.Result, error) {
	// The repository says all about its entries but how closely to look, and how to show them.
	like, rules, err := batch.reader.member(source.Release{Name: "entry"})
	if err != nil {
		return nil, err
	}
	guard := cmp.Or(batch.reader.guard, &checkout.Guard{})
	if batch.base.ref != "" {
		if guard, err = batch.openBase(ctx, checkout.Open, g); err != nil {
			return nil, err
		}
		like.Flags = withoutCluster(like.Flags)
	}
	plans := guardedPlanner(guard)
	head, base, err := g.read(ctx, batch, guard, plans, like)
	if err != nil {
		return nil, err
	}
	// What the deployer takes from a Secret may stand anywhere, so every format masks it.
	if slices.ContainsFunc(slices.Concat(head, base), func(entry gitops.Entry) bool { return len(entry.Secrets) > 0 }) {
		rules.maskSecrets, like.Diff.TextOnly = true, false
	}
	batch.reader.out.own = slices.Repeat([]ownRules{rules}, 2*(len(head)+len(base)))
	if guard.Base != nil {
		before, after := run.DeclaredListings(like, base, head)
		return plans.Change(ctx, before, after, batch.concurrency, batch.progress(len(after.Entries)))
	}
	members := make([]run.Member, len(head))
	for i, entry := range head {
		members[i] = like.Declaring(entry)
	}
	return plans.Batch(ctx, members, g.flux != "", batch.concurrency, batch.progress(len(members)))
}

// read returns the entries of the working tree, and those of the base if there is one.
func (g *gitopsSource) read(ctx context.Context, batch batchRun, guard *checkout.Guard, plans *run.Planner, like run.Member) (head, base []gitops.Entry, err error) {
	remotes, err := gitops.NewRemotes(g.standIns, batch.private.make)
	if err != nil {
		return nil, nil, err
	}
	remotes.RepositoryConfig = cmp.Or(like.Repositories.RepositoryConfig, v4.Environment().RepositoryConfig)
	entries := func(at source.Checkout) ([]gitops.Entry, error) {
		return deadline.Within(ctx, batch.helm.timeout, func(ctx context.Context) ([]gitops.Entry, error) {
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
	atBase := source.Checkout{Guard: guard, Private: batch.private.make, Base: guard.Base}
	var baseErr error
	err = parallel.All(
		func() (err error) {
			head, err = entries(source.Checkout{Guard: guard, Private: batch.private.make})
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
