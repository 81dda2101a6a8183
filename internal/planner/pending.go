package planner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helm-diff2/helm-diff2/internal/check"
	"github.com/helm-diff2/helm-diff2/internal/cluster"
	"github.com/helm-diff2/helm-diff2/internal/crd"
	"github.com/helm-diff2/helm-diff2/internal/helm"
	"github.com/helm-diff2/helm-diff2/internal/memo"
	"github.com/helm-diff2/helm-diff2/internal/secrets"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// findPending collects the CRDs that are known to come before the release is rendered.
func (j *job) findPending() error {
	for _, path := range j.CRDsFrom {
		definitions, err := j.planner.definitions.Get(path, func() (crd.Set, error) { return j.readDefinitions(path) })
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

// changesFirst returns the definition that will replace the cluster's before Helm writes the step's object.
func (j *job) changesFirst(ctx context.Context, coming crd.Set, step *check.Step, differs *memo.Map[*manifest.Object, bool]) (*crd.Definition, error) {
	definition := coming.Serving(step.Desired)
	if definition == nil {
		return nil, nil
	}
	changes, err := differs.Get(definition.Object, func() (bool, error) {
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
