package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/repo/chartdir"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/plan"
)

var errCannotTell = errors.New("only a render tells")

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
		return "", errCannotTell
	}
	if e.Declared != nil {
		return e.Inputs, nil
	}
	var digest string
	folder, err := c.chartFolder(e)
	if folder != nil {
		digest, err = c.digests.Get(folder, folder.Digest)
	}
	switch {
	case err != nil:
		return "", err
	case e.Outline && e.Inputs == "":
		return "", errCannotTell
	case e.Outline:
		return digest + e.Inputs, nil
	case e.Spec.Options.PostRenderer != "":
		// It may read any file.
		return "", errCannotTell
	}
	values, err := c.valuesFiles(ctx, e)
	spec := e.Spec
	spec.Values.Files = nil
	if folder != nil && spec.Source.Repo == "" {
		spec.Source.Chart = ""
	}
	settings, _ := json.Marshal([]any{spec, e.Flags}) // Both are plain data.
	return fmt.Sprintf("%q %q %q %s", digest, e.Inputs, values, c.base().Plain(string(settings))), err
}

// chartFolder is nil for a chart that is to be downloaded.
func (c *change) chartFolder(e *Entry) (*chartdir.Chart, error) {
	if e.Spec.Source.Chart == "" {
		return nil, nil
	}
	if path := c.filesOf(e.Target, e.Origin).chartPath(e.Spec.Source); path != "" {
		return c.folder(path, e.Origin.WrittenIn)
	}
	return nil, nil
}

// valuesFiles returns the content of each local one, and the address of the others.
func (c *change) valuesFiles(ctx context.Context, e *Entry) ([]string, error) {
	version, err := c.helmVersion(ctx)
	if err != nil {
		return nil, err
	}
	names, err := e.Spec.Values.Names(c.sdk(c.invocation(version, e.Target)))
	files := c.filesOf(e.Target, e.Origin)
	var contents []string
	for _, name := range names {
		paths := []string{name}
		switch scheme := helm.Scheme(name); {
		case helm.IsStdin(name) || !helm.IsPluginScheme(scheme):
			contents, paths = append(contents, name), nil
		case scheme != "":
			// Such a getter decrypts files. Any other may read what it likes.
			contents, paths = append(contents, name), helm.PathsIn(name)
			if slices.ContainsFunc(paths, func(path string) bool { return !checkout.Exists(files.path(path)) }) {
				return nil, errCannotTell
			}
		}
		for _, path := range paths {
			data, err := files.read(path)
			if err != nil {
				return nil, err
			}
			contents = append(contents, string(data))
		}
	}
	return contents, err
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
		result.add(check.Doubt(side.Unchecked(declared.Doubts[i])))
	}
	return result
}
