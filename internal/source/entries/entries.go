// Package entries is the source for repositories of Flux and Argo CD: it turns what they declare into units.
package entries

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/spf13/pflag"

	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/argocd"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
	"github.com/helm-diff2/helm-diff2/internal/source/flux"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/blame"
	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
)

// Source is --flux or --argocd.
type Source struct {
	flag, usage string
	read        func(context.Context, gitops.Reader, string) ([]gitops.Entry, error)
	// makesReleases says that the deployer installs Helm releases. One that does not has no word on those of its cluster.
	makesReleases bool
	paths         []string
	standIns      *[]string
	// options are set for Argo CD.
	options *argocd.Options
	flags   *pflag.FlagSet
}

// Sources returns the two, which share --source.
func Sources() (ofFlux, ofArgoCD *Source) {
	standIns, options := new([]string), &argocd.Options{}
	ofFlux = &Source{flag: "flux", usage: "plan what Flux deploys from this folder of a cluster", read: flux.Read, makesReleases: true, standIns: standIns}
	ofArgoCD = &Source{flag: "argocd", usage: "plan the Applications and ApplicationSets of Argo CD in this file or folder", read: options.Read, standIns: standIns, options: options}
	return ofFlux, ofArgoCD
}

// Register adds its flags.
func (s *Source) Register(f *pflag.FlagSet) {
	f.StringArrayVar(&s.paths, s.flag, nil, s.usage+" (repeatable)")
	if s.flags = f; f.Lookup("source") == nil {
		f.StringArrayVar(s.standIns, "source", nil, "read a git or chart repository from elsewhere: URL=PATH_OR_URL (repeatable)")
	}
	if f.Lookup("selector") == nil {
		f.StringArrayP("selector", "l", nil, "only the releases with these labels (repeatable)")
	}
	if s.options == nil {
		return
	}
	f.StringSliceVarP(&s.options.ValueFiles, "values", "f", nil, "values from a file, for a chart that is the root of --argocd (repeatable)")
	f.StringArrayVar(&s.options.Set, "set", nil, "values as KEY=VALUE,..., for that chart (repeatable)")
	f.StringArrayVar(&s.options.SetString, "set-string", nil, "string values as KEY=VALUE,..., for that chart (repeatable)")
	f.StringArrayVar(&s.options.Plugins, "plugin", nil, "what a plugin of Argo CD amounts to: NAME=kustomize, NAME=helm or NAME=directory (repeatable)")
	for _, name := range []string{"values", "set", "set-string"} {
		cmdline.KeepFromReleases(f.Lookup(name))
	}
}

// selectors returns the uses of -l, which all sources but a list share.
func (s *Source) selectors() []string {
	selectors, _ := s.flags.GetStringArray("selector") // Register has seen to it that there is one.
	return selectors
}

// Choose says what its flags ask for.
func (s *Source) Choose([]string) (source.Choice, error) {
	choice := source.Choice{Paths: s.paths, Details: s.selectors(), Guarded: true}
	_, err := parseSelection(s.selectors())
	if s.options != nil {
		choice.Details, err = slices.Concat(choice.Details, s.options.ValueFiles), cmp.Or(err, s.options.Check())
	}
	return choice, err
}

// Read returns a unit for each entry. The repository says all about them but how closely to look, and how to show them.
func (s *Source) Read(ctx context.Context, request source.Request, _ cmdline.Reader) (source.Batch, error) {
	found, err := s.entries(ctx, request)
	if err != nil {
		return source.Batch{}, err
	}
	like := request.Like
	selected, _ := parseSelection(s.selectors()) // Choose has told of an error.
	if request.Base != nil {
		batch := bothSides(like, request.Base.Base, found.base, found.head)
		if found.baseErr != nil {
			batch.Base.Broken = map[string]error{"": blame.OnFiles(found.baseErr)}
		}
		return selected.narrow(batch, found)
	}
	batch := source.Batch{Whole: s.makesReleases}
	for _, entry := range found.head {
		batch.Head.Units = append(batch.Head.Units, unitOf(entry, like, nil))
	}
	return selected.narrow(batch, found)
}

// sides holds the entries of the working tree, and those of the base or the reason why it has none.
type sides struct {
	head, base []gitops.Entry
	baseErr    error
}

func (s *Source) entries(ctx context.Context, request source.Request) (sides, error) {
	remotes, err := gitops.NewRemotes(*s.standIns, request.Head.Private)
	if err != nil {
		return sides{}, err
	}
	remotes.RepositoryConfig = cmp.Or(request.Like.Repositories.RepositoryConfig, v4.Environment().RepositoryConfig)
	renders := &searchRenders{}
	readBase := sync.OnceValues(func() ([]gitops.Entry, error) {
		if request.Base == nil || request.Base.Lacks(request.Path) {
			return nil, nil
		}
		base, err := s.entriesAt(ctx, *request.Base, remotes, request, renders, nil)
		if err != nil {
			return nil, err
		}
		return base, nil
	})
	var deployed func() []gitops.Entry
	if request.Base != nil {
		deployed = func() []gitops.Entry {
			base, _ := readBase() // Its error is told below.
			return base
		}
	}
	var head, base []gitops.Entry
	var baseErr error
	err = parallel.All(
		func() (err error) {
			head, err = s.entriesAt(ctx, request.Head, remotes, request, renders, deployed)
			if _, missing := os.Stat(request.Path); err != nil && errors.Is(missing, fs.ErrNotExist) {
				return fmt.Errorf("%w; give --flux or --argocd a path of the repository, from the current folder", err)
			}
			return err
		},
		func() error {
			base, baseErr = readBase()
			return nil
		})
	if err == nil && len(head)+len(base) == 0 {
		err = fmt.Errorf("%s declares nothing to deploy; check the path", request.Path)
	}
	remotes.DoubtUnsearched(request.Loader.Base(), head, base)
	remotes.BlameUnread(request.Loader.Base(), head)
	return sides{head: head, base: base, baseErr: baseErr}, err
}

func (s *Source) entriesAt(ctx context.Context, at source.Checkout, remotes *gitops.Remotes, request source.Request, renders *searchRenders,
	base func() []gitops.Entry,
) ([]gitops.Entry, error) {
	return deadline.Within(ctx, request.Like.Timeout, func(ctx context.Context) ([]gitops.Entry, error) {
		repositories, err := remotes.Side(ctx, at, request.Path)
		if err != nil {
			return nil, blame.OnAccess(err)
		}
		reader := readerOf(repositories, request, at.Base)
		reader.Base, reader.Render = base, renders.once(reader.Render)
		return s.read(ctx, reader, repositories.Start)
	})
}
