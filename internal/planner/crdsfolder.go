package planner

import (
	"context"
	"slices"
	"strings"

	"github.com/sourcegraph/conc"

	"github.com/helm-diff2/helm-diff2/internal/check"
	"github.com/helm-diff2/helm-diff2/internal/cluster"
	"github.com/helm-diff2/helm-diff2/internal/crd"
	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// readCRDsFolder reads crds/ where Helm will not. It never parses them then, so a broken one is no error.
func (j *job) readCRDsFolder(stream string) (err error) {
	if j.crds != nil {
		return nil
	}
	if j.crds, err = j.parse(stream, "", !j.IncludeCRDs, j.everyCRD); err != nil && !j.IncludeCRDs {
		j.unchecked("The chart's crds/ cannot be read: "+j.secrets.Scrubber()(err.Error()), "Correct the file.")
		return nil
	}
	return err
}

// lookAtCRDs does ahead of time what comparing crds/ on an upgrade needs: the server is slow to serve large
// definitions, and idle while the chart renders. A failure here comes up again if it matters.
func (j *job) lookAtCRDs(ctx context.Context) {
	if j.api == nil || j.facts.Operation != plan.Upgrade || j.IncludeCRDs {
		return
	}
	j.everyCRD, _ = j.parse(j.chart.EveryCRD(), "", true, nil)
	var reading conc.WaitGroup
	for _, object := range j.everyCRD {
		if resource, served := j.api.Resource(object.APIVersion, object.Kind); served && crd.Is(object) && object.Name != "" {
			reading.Go(func() { _, _ = j.liveMetadata(ctx, cluster.Address{Resource: resource, Name: object.Name}) })
		}
	}
	reading.Wait()
}

// compareDefinition finds out whether a file of crds/ that Helm will not apply differs from the cluster.
func (j *job) compareDefinition(ctx context.Context, step *check.Step) (err error) {
	if !crd.Is(step.Desired) || !step.Read {
		return nil
	}
	// Generators stamp their version on a CRD. Where that differs, megabytes of schema need no decoding.
	step.Outdated = step.Live == nil
	for key, written := range fieldpath.Get[map[string]any](step.Desired.Metadata(), "annotations") {
		if live := merge.Annotation(step.Live, key); strings.HasSuffix(key, "version") && live != "" && live != written {
			step.Outdated = true
		}
	}
	if step.Live == nil || step.Outdated && !j.IncludeCRDs {
		return nil
	}
	agreed := crd.Agreements(j.planner.environment.CacheDir)
	if !step.Outdated && agreed.Has(step.Desired, step.Live) {
		return nil
	}
	if step.Live, err = j.client.Get(ctx, step.At); err != nil || step.Outdated {
		return err
	}
	if step.Outdated, err = crd.Differs(step.Desired.Fields(), step.Live); err == nil && !step.Outdated {
		agreed.Add(step.Desired, step.Live)
	}
	return err
}

// storedCRDs returns the crds/ of the stored chart, if --include-crds asks for them.
func (j *job) storedCRDs() ([]*manifest.Object, error) {
	if deployed := j.facts.History.Deployed; j.IncludeCRDs && deployed != nil && j.facts.Operation == plan.Upgrade {
		return j.parse(deployed.CRDs, "", false, j.crds)
	}
	return nil, nil
}

// includeCRDs adds crds/ if the user asks: against the stored chart's, or, as Helm does not store a
// subchart's, against the cluster.
func (j *job) includeCRDs(s *sides, stored []*manifest.Object) {
	if !j.IncludeCRDs {
		return
	}
	for _, step := range j.facts.Steps {
		if !step.InCRDs {
			continue
		}
		i := slices.IndexFunc(stored, func(object *manifest.Object) bool { return object.ID() == step.Desired.ID() })
		switch {
		case i >= 0:
			s.add(stored[i], step.Desired)
		case step.Live == nil || j.facts.Operation == plan.Install:
			s.add(nil, step.Desired)
		case step.Outdated:
			s.addLive(step.Desired, step.Live, merge.Canonical(step.Desired.Fields()))
		}
	}
}
