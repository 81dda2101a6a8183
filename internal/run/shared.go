package run

import (
	"context"
	"fmt"
	"io"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/load"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
)

// Environment is what all releases of a run share.
type Environment struct {
	// HelmBinary is the calling Helm, if any. CacheDir may be empty.
	HelmBinary, CacheDir string
	Store                store.Settings
	// Stdin is read once, if a release takes values from it.
	Stdin io.Reader
	// Guard is set where the files may be a stranger's.
	Guard *checkout.Guard
	// RenderAll skips no release of a pull request for having the same inputs on both sides.
	RenderAll bool
}

// Planner makes plans. Connections, discovery and charts are shared among them. It is safe for concurrent use.
type Planner struct {
	environment Environment
	loader      *load.Loader
	clients     memo.Map[string, *cluster.Client]
	heads       liveHeads
	policies    memo.Map[string, admission.OwnPolicies]
	pins        *helm.Pins
}

// policiesIn reads and compiles those of --policy, once for all releases.
func (p *Planner) policiesIn(paths []string) (admission.OwnPolicies, error) {
	if len(paths) == 0 {
		return admission.OwnPolicies{}, nil
	}
	return p.policies.Get(fmt.Sprintf("%q", paths), func() (admission.OwnPolicies, error) {
		for _, path := range paths {
			if err := p.environment.Guard.CheckAll(path, ""); err != nil {
				return admission.OwnPolicies{}, err
			}
		}
		return admission.ReadPolicies(paths)
	})
}

// New returns a planner. It does nothing until it is asked for a plan.
func New(e Environment) *Planner {
	return &Planner{environment: e, pins: helm.NewPins(), loader: load.New(load.Settings{HelmBinary: e.HelmBinary, CacheDir: e.CacheDir, Stdin: e.Stdin, Guard: e.Guard})}
}

// Origin says whose word the paths of a release are.
type Origin = load.Origin

func (t Target) helm(version helm.Version) load.Helm {
	return load.Helm{Version: version, Dir: t.Dir, Repositories: t.Repositories, Variables: append(t.Cluster.Variables(), "HELM_NAMESPACE="+t.Namespace)}
}

func deployersHelm() helm.Version { return helm.BuiltIn(4) }

func (u Upgrade) input() load.Input {
	input := load.Input{Spec: u.Spec, Origin: u.Origin}
	if e := u.Declared; e != nil {
		release := e.Rules.Release
		input.Declared = &load.Declared{
			Parts: e.Parts, Unrenderable: e.Unrenderable, AsRelease: release != nil, Arrange: e.Arrange, ReuseValues: release != nil && release.PreserveValues,
			Secrets: e.Secrets, Unchecked: e.Unchecked, Resolved: e.Notes,
		}
	}
	return input
}

func (p *Planner) loadOf(ctx context.Context, u Upgrade, known *secrets.Set) (_ side.Loaded, err error) {
	version := deployersHelm()
	if u.Declared == nil {
		if version, err = p.loader.Caller(ctx); err != nil {
			return side.Loaded{}, err
		}
	}
	return p.loader.Load(ctx, u.helm(version), u.input(), known)
}

// updateFolders fetches the missing subcharts of a batch before any release reads a folder, so that what
// each finds there does not hang on which is the quicker.
func (p *Planner) updateFolders(ctx context.Context, b batch) {
	for _, i := range b.order {
		if member := b.members[i]; !member.Absent && member.input().UpdatesFolder() {
			_, _ = deadline.Within(ctx, member.Timeout, func(ctx context.Context) (bool, error) {
				version, err := p.loader.Caller(ctx)
				if err == nil {
					p.loader.UpdateFolder(member.helm(version), member.input())
				}
				return true, err
			})
		}
	}
}
