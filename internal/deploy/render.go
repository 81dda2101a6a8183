package deploy

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
)

// Render is all that a side is rendered with.
type Render struct {
	Loaded  side.Loaded
	Release side.Release
	Env     side.Env
	// Tentative says that the plan stands without the side. If the chart does not render, the side is empty and says why.
	Tentative bool
	// unrecorded says that no revision will hold the side.
	unrecorded bool
}

// Unrecorded returns a render for a plan that knows of no revisions. With no cluster, the chart sees the APIs that
// are built into its version of Kubernetes, and those of the release's pending CRDs.
func Unrecorded(loaded side.Loaded, release side.Release, env side.Env) Render {
	release.BuiltInAPIs = loaded.BuiltInAPIs(env)
	return Render{Loaded: loaded, Release: release, Env: env, unrecorded: true}
}

// Side renders it.
func (r Render) Side(ctx context.Context) (side.Side, error) {
	if r.Tentative && !r.Loaded.Ready() {
		return side.Side{Unchecked: r.Loaded.Unchecked}, nil
	}
	rendered, err := side.Render(ctx, r.Loaded, r.Release, r.Env)
	if err != nil && r.Tentative && ctx.Err() == nil {
		cause := side.Unchecked{Message: "Its objects are not known: " + err.Error()}
		return side.Side{Unchecked: append(slices.Clip(r.Loaded.Unchecked), cause)}, nil
	}
	if err != nil {
		return side.Side{}, err
	}
	if r.unrecorded {
		rendered.Chart.Revision = 0
	}
	return rendered, nil
}
