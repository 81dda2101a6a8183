package planner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/sourcegraph/conc/panics"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/cluster"
	"github.com/helm-diff2/helm-diff2/internal/helm"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// render renders the chart, and meanwhile reads the stored objects.
func (j *job) render(ctx context.Context) (err error) {
	baseline := j.facts.History.Baseline()
	j.lookups = cluster.NewLookups(j.lookupClient(), j.unservedAPIVersions())
	j.request = helm.Request{
		Options: j.Render, Name: j.Name, Namespace: j.Namespace, Values: j.values, Previous: baseline,
		Capabilities: j.capabilities(), Lookup: j.lookups.Config(), Workdir: &j.planner.workdir,
		PostRendering: func(stream string) { _, _ = j.parse(stream, "", false, nil) },
	}
	if last := j.facts.History.Last; last != nil {
		j.request.LastRevision = last.Chart.Revision
	}
	err = together(
		func() (err error) {
			if j.facts.Rendered, err = j.chart.Render(ctx, j.request); err != nil {
				return fmt.Errorf("cannot render the chart %s: %w", j.Source.Chart, err)
			}
			return nil
		},
		func() (err error) {
			if baseline != nil {
				j.stored, err = j.parseStored(baseline)
			}
			return err
		},
		func() error { j.lookAtCRDs(ctx); return nil })
	for _, secret := range j.lookups.Secrets() {
		j.secrets.AddObject(secret)
	}
	if err != nil {
		return err
	}
	rendered := j.facts.Rendered
	if j.records != nil {
		// Packing takes as long as all that follows, and only one check needs it.
		j.facts.Excess = sync.OnceValues(func() (int, error) { return j.records.Excess(rendered.Record) })
		// Whoever asks next gets the error, or the panic, again.
		go panics.Try(func() { _, _ = j.facts.Excess() })
	}
	if j.desired, err = j.parse(rendered.Manifest, rendered.Hooks, rendered.Parsed, j.stored); err != nil {
		return fmt.Errorf("cannot render the chart %s: %w", j.Source.Chart, err)
	}
	return j.readCRDsFolder(rendered.CRDs)
}

// lookupClient is nil where lookup is to be empty. lookup lets a chart read Secrets, so its default is
// the one that helm-diff's users have under each Helm.
func (j *job) lookupClient() *cluster.Client {
	if j.DryRun == DryRunServer || j.DryRun == DryRunDefault && j.facts.Helm.Major() >= 4 {
		return j.client
	}
	return nil
}

func (j *job) capabilities() helm.Capabilities {
	capabilities := helm.Capabilities{Helm: j.facts.Helm, APIVersions: slices.Clone(j.APIVersions)}
	if j.api == nil {
		capabilities.Offline, capabilities.APIVersions = true, append(capabilities.APIVersions, j.pending.Capabilities()...)
		capabilities.KubeVersion = cmp.Or(j.KubeVersion, cmp.Or(j.facts.Helm.KubeClientVersion, helm.BuiltIn(4).KubeClientVersion)+".0")
		return capabilities
	}
	capabilities.KubeVersion, capabilities.KubeMajor, capabilities.KubeMinor = j.api.Version.GitVersion, j.api.Version.Major, j.api.Version.Minor
	all := slices.Concat(j.api.Capabilities, j.APIVersions, j.pending.Capabilities())
	capabilities.APIVersions = slices.Compact(slices.Sorted(slices.Values(all)))
	return capabilities
}

// renderAgain finds the objects that differ from one render to the next. A render that called nothing
// volatile, or that gave the stored bytes, needs no second.
func (j *job) renderAgain(ctx context.Context) error {
	if !j.facts.Rendered.Volatile || slices.EqualFunc(j.stored, j.desired, func(a, b *manifest.Object) bool { return a.Text == b.Text }) {
		return nil
	}
	request := j.request
	request.Later = true
	second, err := j.chart.Render(ctx, request)
	var objects []*manifest.Object
	if err == nil {
		objects, err = j.parse(second.Manifest, second.Hooks, second.Parsed, j.desired)
	}
	if err != nil {
		return fmt.Errorf("the chart %s renders once but not twice: %w", j.Source.Chart, err)
	}
	texts := map[string]bool{}
	for _, object := range objects {
		texts[object.Text] = true
	}
	var unstable []plan.Object
	for _, object := range j.desired {
		if texts[object.Text] {
			continue
		}
		// A chart that keeps a generated value with lookup settles once the object exists.
		if j.lookups.Missed(object.Name) {
			return nil
		}
		unstable = append(unstable, diff.Name(object))
	}
	j.facts.Unstable = unstable
	return nil
}
