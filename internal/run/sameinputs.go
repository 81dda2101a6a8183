package run

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/internal/render/load"
	"github.com/helm-diff2/helm-diff2/internal/repo/chartdir"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/plan"
)

// differing returns those of the selected pairs whose inputs are not sure to be the same on both sides.
func (c *change) differing(ctx context.Context, pairs []*pair) []*pair {
	differs := iter.Map(pairs, func(r **pair) bool { return !(*r).entry().Unselected && !c.sameInputs(ctx, *r) })
	var found []*pair
	for i, r := range pairs {
		if differs[i] {
			found = append(found, r)
		}
	}
	return found
}

func (c *change) sameInputs(ctx context.Context, r *pair) bool {
	switch {
	case r.next == nil:
		return false
	case r.next.Absent:
		return !r.wasInstalled()
	case !r.wasInstalled() || c.environment.RenderAll:
		return false
	}
	old, oldErr := c.inputs(ctx, r.old)
	next, err := c.inputs(ctx, r.next)
	// The release's own plan tells of an error.
	return oldErr == nil && err == nil && old == next
}

// inputs returns all that a release is rendered from, with the content of each file in place of its path.
func (c *change) inputs(ctx context.Context, e *Entry) (string, error) {
	if e.Err != nil {
		return "", e.Err
	}
	if e.Declared != nil && e.Inputs == "" {
		return "", load.ErrCannotTell
	}
	if e.Declared != nil {
		return e.Inputs, nil
	}
	if e.Outline && e.Inputs == "" {
		return "", load.ErrCannotTell
	}
	if e.Outline {
		digest, err := c.loader.ChartDigest(e.Dir, e.input())
		return digest + e.Inputs, err
	}
	version, err := c.loader.Caller(ctx)
	if err != nil {
		return "", err
	}
	digest, err := c.loader.Digest(e.helm(version), e.input())
	flags, _ := json.Marshal(e.Flags) // They are plain data.
	return fmt.Sprintf("%q %q %s", digest, e.Inputs, c.loader.Base().Plain(string(flags))), err
}

func (c *change) chartFolder(e *Entry) (*chartdir.Chart, error) {
	return c.loader.ChartFolder(e.Dir, e.input())
}

func (a attempt) sameInputs(declared *gitops.Entry) Result {
	result := Result{Target: a.Target, Secrets: a.secrets, Release: plan.Release{
		Name: a.Name, Namespace: a.Namespace, KubeContext: a.Cluster.Context, Environment: a.Environment, DeclaredBy: a.DeclaredBy, Operation: a.operation,
		Status: plan.Unchanged, SameInputs: true,
	}}
	if declared != nil && declared.Unrenderable != nil {
		result.add(check.Unrendered(a.secrets.Scrubber()(declared.Unrenderable.Error())))
	}
	for i := 0; declared != nil && i < len(declared.Doubts); i++ {
		result.add(check.Doubt(declared.Doubts[i]))
	}
	return result
}
