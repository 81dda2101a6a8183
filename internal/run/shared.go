package run

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	v3 "github.com/helm-diff2/helm-diff2/internal/render/helm/v3"
	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/repo/chartdir"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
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
	caller      memo.RetryMap[string, helm.Version]
	sdks        memo.Map[sdkKey, helm.SDK]
	clients     memo.Map[string, *cluster.Client]
	charts      memo.Map[chartKey, *helm.Chart]
	definitions memo.Map[string, crd.Set]
	folders     memo.Map[folderKey, *chartdir.Chart]
	pipes       memo.Map[string, []byte]
	heads       liveHeads
	policies    memo.Map[string, admission.OwnPolicies]
	pins        *helm.Pins
	stdin       func() ([]byte, error)
	updating    sync.Mutex
}

type sdkKey struct {
	major    uint64
	settings helm.Settings
}

// New returns a planner. It does nothing until it is asked for a plan.
func New(environment Environment) *Planner {
	return &Planner{
		environment: environment, pins: helm.NewPins(),
		stdin: sync.OnceValues(func() ([]byte, error) { return io.ReadAll(environment.Stdin) }),
	}
}

func (p *Planner) helmVersion(ctx context.Context) (helm.Version, error) {
	return p.caller.Get(ctx, p.environment.HelmBinary, func() (helm.Version, error) {
		return helm.Caller(ctx, p.environment.HelmBinary, p.environment.CacheDir)
	})
}

// NewSDK returns the SDK of one of Helm's major versions.
func NewSDK(major uint64, settings helm.Settings) helm.SDK {
	if major == 3 {
		return v3.New(settings)
	}
	return v4.New(settings)
}

func (p *Planner) sdk(in helm.Invocation) helm.SDK {
	sdk, _ := p.sdks.Get(sdkKey{major: in.Major, settings: in.Settings}, func() (helm.SDK, error) { return NewSDK(in.Major, in.Settings), nil })
	return sdk
}

// invocation returns the Helm that would deploy the target.
func (p *Planner) invocation(version helm.Version, target Target) helm.Invocation {
	return helm.Invocation{
		Binary: p.environment.HelmBinary, Major: version.Major(), Dir: target.Dir, Settings: target.Repositories,
		Variables: append(target.Cluster.Variables(), "HELM_NAMESPACE="+target.Namespace),
	}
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

// definitionsFrom reads --crds-from. What a chart renders depends on the capabilities, so they are part of its key.
func (p *Planner) definitionsFrom(in helm.Invocation, paths []string, capabilities helm.Capabilities) (crd.Set, error) {
	var all crd.Set
	for _, path := range paths {
		key := path
		if crd.IsChart(path) {
			key = fmt.Sprint(path, capabilities)
		}
		definitions, err := p.definitions.Get(key, func() (crd.Set, error) {
			if !crd.IsChart(path) {
				if err := p.environment.Guard.CheckAll(path, ""); err != nil {
					return nil, err
				}
			}
			load := func() (*helm.Chart, error) { return p.chart(in, helm.Source{Chart: path}, Origin{}) }
			return side.DefinitionsIn(path, load, capabilities)
		})
		if err != nil {
			return nil, fmt.Errorf("cannot read the CRDs in %s: %w", path, err)
		}
		all = append(all, definitions...)
	}
	return all, nil
}
