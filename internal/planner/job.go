package planner

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/check"
	"github.com/helm-diff2/helm-diff2/internal/cluster"
	"github.com/helm-diff2/helm-diff2/internal/crd"
	"github.com/helm-diff2/helm-diff2/internal/deadline"
	"github.com/helm-diff2/helm-diff2/internal/helm"
	"github.com/helm-diff2/helm-diff2/internal/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/merge"
	"github.com/helm-diff2/helm-diff2/internal/secrets"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// job carries one release through the pipeline. Commands other than upgrade use a part of it.
type job struct {
	Upgrade
	planner *Planner
	secrets *secrets.Set
	facts   check.Facts

	// These are nil without a cluster.
	client  *cluster.Client
	records *store.Store
	api     *cluster.API

	chart  *helm.Chart
	values map[string]any
	// request is the render that was made; lookups served it.
	request helm.Request
	lookups *cluster.Lookups
	// excess is by how much the rendered release is too large to store.
	excess func() (int, error)

	// stored and desired each hold a manifest's objects, then its hooks.
	stored, desired []*manifest.Object
	crds            []*manifest.Object
	// pending definitions reach the cluster before Helm reads the release's objects, and late ones do not.
	pending, late crd.Set
	// brought holds those that this release gives to the others of a batch.
	brought crd.Set
	// everyCRD, and the live definitions that it names, are read while the chart renders.
	everyCRD []*manifest.Object
	metadata *memo[map[string]any]
}

func (p *Planner) newJob(upgrade Upgrade, operation plan.Operation) *job {
	j := &job{Upgrade: upgrade, planner: p, secrets: &secrets.Set{}, metadata: &memo[map[string]any]{}}
	j.secrets.Add(upgrade.Source.Password, upgrade.Cluster.Token)
	j.facts = check.Facts{
		Release: merge.Release{Namespace: j.Namespace, Name: j.Name}, Operation: operation, KubeContext: j.Cluster.Context, Source: j.Source,
		Secrets: j.secrets,
		Flags: check.Flags{
			Install: j.Install, ThreeWay: j.ThreeWay, TakeOwnership: j.TakeOwnership, DisableValidation: j.DisableValidation,
			ResetValues: j.Render.ResetValues, SkipCRDs: j.SkipCRDs, HideValues: len(j.Diff.Mask) > 0,
		},
	}
	return j
}

// run returns the work's plan, or the plan that says why there is none.
func (j *job) run(ctx context.Context, work func(context.Context) (Result, error)) Result {
	// Work that runs out of time goes on unwatched, so nothing that it writes may be read afterwards.
	failed := plan.Release{Name: j.Name, Namespace: j.Namespace, KubeContext: j.Cluster.Context, Operation: j.facts.Operation, Status: plan.Failed}
	result, err := deadline.Within(ctx, j.Timeout, work)
	if err != nil {
		failed.Error = shortened(j.secrets.Scrubber()(err.Error()))
		return Result{Release: failed, Secrets: j.secrets}
	}
	return result
}

// shortened keeps both ends of a message, as that of a template that includes itself has a thousand links.
func shortened(message string) string {
	const end = 2000
	if len(message) <= 2*end {
		return message
	}
	return strings.ToValidUTF8(message[:end]+" […] "+message[len(message)-end:], "")
}

// open connects to the cluster, and reads what it serves and, meanwhile, the release's history.
func (j *job) open(ctx context.Context) (err error) {
	if j.client, j.records, err = j.planner.connect(j.Cluster); err != nil {
		return err
	}
	j.facts.StoreResource = j.records.Resource
	return together(
		func() (err error) { j.api, err = j.client.API(); return err },
		func() (err error) { j.facts.History, err = j.records.History(ctx, j.Namespace, j.Name); return err })
}

// parse reads a manifest and its hooks, and learns their secrets. Hooks that the user leaves out are dropped.
func (j *job) parse(manifests, hooks string, valid bool, reuse []*manifest.Object) ([]*manifest.Object, error) {
	options := manifest.Options{Namespace: j.Namespace, NoHooks: true, Valid: valid, Reuse: reuse}
	if j.api != nil {
		options.Scope = func(group, kind string) (bool, bool) {
			resource, served := j.api.AnyVersion(group, kind)
			return resource.Namespaced, served
		}
	}
	objects, err := manifest.Parse(manifests, options)
	if err != nil {
		return nil, err
	}
	options.NoHooks, options.Valid = false, true
	hookObjects, err := manifest.Parse(hooks, options)
	objects = append(objects, hookObjects...)
	j.learn(objects)
	return slices.DeleteFunc(objects, func(object *manifest.Object) bool {
		return object.Hook != nil && (j.NoHooks || object.Hook.IsTest() && !j.IncludeTests)
	}), err
}

func (j *job) parseStored(release *helm.Release) ([]*manifest.Object, error) {
	j.secrets.AddCredentials(release.Values)
	manifests, hooks := release.Manifest, release.Hooks
	if j.Source.Chart != "" && j.facts.Helm.Major() >= 4 {
		// Before 4.3, Helm leaves the second of two separators in a row inside the document. The linked SDK does not.
		stray := regexp.MustCompile(`(# Source: .*\n)---\s*`)
		manifests, hooks = stray.ReplaceAllString(manifests, "$1"), stray.ReplaceAllString(hooks, "$1")
	}
	objects, err := j.parse(manifests, hooks, true, nil)
	if err != nil {
		return nil, fmt.Errorf("cannot read revision %d of the release: %w", release.Chart.Revision, err)
	}
	return objects, nil
}

func (j *job) learn(objects []*manifest.Object) {
	for _, object := range objects {
		if object.Kind == "Secret" {
			j.secrets.AddObject(object.Fields())
		}
	}
}

// result compares the two sides and adds the findings: the end of the pipeline, for every command.
func (j *job) result(from, to *plan.Chart, sides sides, findings []plan.Finding) Result {
	options := j.Diff
	options.Actions, options.Normalize = sides.actions, options.Normalize && !sides.live
	if sides.live && !j.Diff.Normalize {
		sides.trim()
	}
	compared := diff.Objects(sides.before, sides.after, options)
	sides.annotate(compared.Changes)
	release := plan.Release{
		Name: j.Name, Namespace: j.Namespace, Operation: j.facts.Operation, From: from, To: to, Hooks: hookRuns(j.facts.Steps, j.facts.Operation),
		Status: plan.Unchanged, Changes: compared.Changes, Findings: findings, Ignored: compared.Ignored,
	}
	if j.client != nil {
		release.KubeContext = j.client.Context
	}
	last := j.facts.History.Last
	switch {
	case slices.ContainsFunc(findings, func(f plan.Finding) bool { return f.Severity == plan.Blocker }):
		release.Status = plan.Blocked
	case len(release.Changes) > 0, release.Operation == plan.Install, release.Operation == plan.Upgrade && last.Status != "deployed",
		release.Operation == plan.Uninstall && from != nil:
		release.Status = plan.Changed
	}
	return Result{Release: release, Secrets: j.secrets, UsedRules: compared.Used}
}

func (j *job) unchecked(message, fix string) {
	j.facts.Unchecked = append(j.facts.Unchecked, check.Unchecked{Message: message, Fix: fix})
}
