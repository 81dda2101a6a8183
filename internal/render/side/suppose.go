package side

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Supposition is a cluster that a render which has asked none may be for.
type Supposition struct {
	// Kubernetes counts only where the user has not given the version. It is 0 for the one that is assumed.
	Kubernetes admission.Version
	// APIs are custom ones that it serves besides those that are known.
	APIs []string
}

// Guesswork is what a render with no cluster has taken for granted.
type Guesswork struct {
	// Probes returns the custom APIs that its charts may ask for, and all that they were told are served.
	Probes func() (asked, served []string)
	// Asks reports whether they may read .Capabilities at all.
	Asks func() bool
	// Supposing renders the side again, for a cluster that serves the APIs which are built into its version.
	Supposing func(context.Context, Supposition) ([]*manifest.Object, error)
}

func guessworkOf(loaded Loaded, release Release, env Env) *Guesswork {
	return &Guesswork{
		Probes: func() (asked, served []string) {
			for _, one := range loaded.charts() {
				asked = append(asked, one.Chart.ProbedAPIs(one.Merged)...)
				served = append(served, one.Capabilities(env, release.Pending).APIVersions...)
			}
			return asked, served
		},
		Asks: func() bool {
			return slices.ContainsFunc(loaded.charts(), func(one Loaded) bool { return one.Chart.ReadsCapabilities() })
		},
		Supposing: func(ctx context.Context, supposed Supposition) ([]*manifest.Object, error) {
			again := release
			again.supposed, again.RenderOnce, again.History.Resource = &supposed, true, ""
			s, err := Render(ctx, loaded, again, env)
			return s.Objects, err
		},
	}
}

// capabilities returns what the templates of one chart see.
func (r Release) capabilities(spec Spec, env Env) helm.Capabilities {
	builtIn := r.BuiltInAPIs
	if r.supposed != nil {
		if spec.KubeVersion == "" && r.supposed.Kubernetes != 0 {
			spec.KubeVersion = r.supposed.Kubernetes.String() + ".0"
		}
		spec.APIVersions = slices.Concat(spec.APIVersions, r.supposed.APIs)
		builtIn = spec.BuiltInAPIs(env)
	}
	seen := spec.Capabilities(env, r.Pending)
	if builtIn != nil {
		seen = serving(seen, builtIn)
	}
	if r.template != nil {
		return r.template.capabilities(seen)
	}
	return seen
}

// BuiltInAPIs returns those of the Kubernetes that stands for the cluster, and none where a cluster is asked.
func (s Spec) BuiltInAPIs(env Env) []string {
	if env.API != nil {
		return nil
	}
	version, err := admission.ParseVersion(s.Capabilities(env, nil).KubeVersion)
	if err != nil {
		// Helm words the error.
		return nil
	}
	return version.Capabilities()
}
