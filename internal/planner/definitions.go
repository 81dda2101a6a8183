package planner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helm-diff2/helm-diff2/internal/check"
	"github.com/helm-diff2/helm-diff2/internal/cluster"
	"github.com/helm-diff2/helm-diff2/internal/crd"
	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/helm"
	"github.com/helm-diff2/helm-diff2/internal/merge"
	"github.com/helm-diff2/helm-diff2/internal/secrets"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// findPending collects the CRDs that are known to come before the release is rendered.
func (j *job) findPending() error {
	for _, path := range j.CRDsFrom {
		definitions, err := j.planner.definitions.get(path, func() (crd.Set, error) { return j.readDefinitions(path) })
		if err != nil {
			return fmt.Errorf("cannot read the CRDs in %s: %w", path, err)
		}
		j.pending = append(j.pending, definitions...)
	}
	// `helm template` does not count crds/ among the capabilities, and `local` follows it.
	if j.facts.Operation != plan.Install || j.SkipCRDs || j.api == nil {
		return nil
	}
	stream, err := j.chart.CRDs(j.values)
	if err == nil {
		j.crds, err = j.parse(stream, "", false, nil)
	}
	if err != nil {
		return fmt.Errorf("cannot read the crds/ of the chart %s: %w", j.Source.Chart, err)
	}
	for _, definition := range crd.Among(j.crds, crd.CRDsFolder, "the chart's crds/") {
		// Only server-side apply changes a CRD that exists.
		if _, exists := j.api.AnyVersion(definition.Group(), definition.Kind()); !exists || j.facts.Method.ServerSide {
			j.pending = append(j.pending, definition)
		}
	}
	return nil
}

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
	var reading sync.WaitGroup
	for _, object := range j.everyCRD {
		if resource, served := j.api.Resource(object.APIVersion, object.Kind); served && crd.Is(object) && object.Name != "" {
			reading.Go(func() { _, _ = j.liveMetadata(ctx, cluster.Address{Resource: resource, Name: object.Name}) })
		}
	}
	reading.Wait()
}

// readDefinitions reads a YAML file, a folder of them, or any chart that Helm can find.
func (j *job) readDefinitions(path string) (crd.Set, error) {
	streams, err := crd.ReadFiles(path)
	if errors.Is(err, crd.ErrChart) {
		streams, err = j.renderForDefinitions(path)
	}
	if err != nil {
		return nil, err
	}
	var set crd.Set
	for _, stream := range streams {
		objects, err := manifest.Parse(stream, manifest.Options{NoHooks: true})
		if err != nil {
			return nil, err
		}
		set = append(set, crd.Among(objects, crd.Elsewhere, secrets.WithoutURLPasswords(path))...)
	}
	if len(set) == 0 {
		return nil, errors.New("there is no CustomResourceDefinition in it; if it is a chart that needs values for them, give the output of `helm template`")
	}
	return set, nil
}

func (j *job) renderForDefinitions(path string) ([]string, error) {
	chart, err := j.planner.chart(j.facts.Helm, helm.Source{Chart: path})
	if err != nil {
		return nil, err
	}
	rendered, err := chart.Render(context.Background(), helm.Request{
		Name: "crds", Namespace: j.Namespace, Capabilities: j.capabilities(), Lookup: cluster.NewLookups(nil, nil).Config(),
	})
	if err != nil {
		return nil, err
	}
	return []string{rendered.CRDs, rendered.Manifest, rendered.Hooks}, nil
}

func (j *job) unservedAPIVersions() []string {
	return slices.DeleteFunc(j.pending.APIVersions(), func(apiVersion string) bool {
		return j.api == nil || slices.Contains(j.api.Capabilities, apiVersion)
	})
}

// scopeByDefinitions takes the namespace off objects whose unserved kind a CRD makes cluster-scoped.
func (j *job) scopeByDefinitions(definitions crd.Set, objects []*manifest.Object) {
	for _, object := range objects {
		if j.api != nil {
			if _, served := j.api.AnyVersion(object.Group(), object.Kind); served {
				continue
			}
		}
		if definition := definitions.Kind(object.Group(), object.Kind); definition != nil && !definition.Namespaced() {
			object.Namespace = ""
		}
	}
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

// changesFirst returns the definition that will replace the cluster's before Helm writes the step's object.
func (j *job) changesFirst(ctx context.Context, coming crd.Set, step *check.Step, differs *memo[bool]) (*crd.Definition, error) {
	definition := coming.Serving(step.Desired)
	if definition == nil {
		return nil, nil
	}
	changes, err := differs.get(definition.Object, func() (bool, error) {
		resource, _ := j.api.AnyVersion(definition.Object.Group(), definition.Object.Kind)
		live, err := j.client.Get(ctx, cluster.Address{Resource: resource, Name: definition.Object.Name})
		if apierrors.IsForbidden(err) {
			return true, nil
		}
		if err != nil {
			return false, err
		}
		return crd.Differs(definition.Object.Fields(), live)
	})
	if !changes {
		return nil, err
	}
	return definition, err
}

// storedCRDs returns the crds/ of the stored chart, if --include-crds asks for them.
func (j *job) storedCRDs() ([]*manifest.Object, error) {
	if deployed := j.facts.History.Deployed; j.IncludeCRDs && deployed != nil && j.facts.Operation == plan.Upgrade {
		return j.parse(deployed.CRDs, "", false, j.crds)
	}
	return nil, nil
}
