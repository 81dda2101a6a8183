package planner

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/check"
	"github.com/helm-diff2/helm-diff2/internal/cluster"
	"github.com/helm-diff2/helm-diff2/internal/crd"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// makeSteps pairs the objects, and refuses what Helm could not even read.
func (j *job) makeSteps() error {
	j.late = slices.Concat(j.late, crd.Among(j.crds, crd.CRDsFolder, "the chart's crds/"), crd.Among(j.desired, crd.Templates, "this release"))
	if j.api != nil || !j.Diff.TextOnly {
		j.scopeByDefinitions(slices.Concat(j.late, j.pending), slices.Concat(j.stored, j.desired))
	}
	for _, object := range j.crds {
		j.facts.Steps = append(j.facts.Steps, &check.Step{Desired: object, InCRDs: true})
	}
	j.facts.Steps = append(j.facts.Steps, pairSteps(j.stored, j.desired, j.facts.Operation)...)
	if j.api == nil {
		return nil
	}
	// A hook is read only when its turn comes, so it can use a CRD that this release has made by then.
	made := slices.Clone(j.pending)
	for _, step := range j.facts.Steps {
		if err := j.locate(step, made); err != nil {
			return err
		}
		if step.Desired != nil && !step.InCRDs && phase(step) != phaseNever {
			made = append(made, crd.Among([]*manifest.Object{step.Desired}, crd.Templates, "this release")...)
		}
	}
	return nil
}

// locate finds where the step's object lives, and whether its kind will be served in time.
func (j *job) locate(step *check.Step, made crd.Set) error {
	object := step.Object()
	resource, served := j.api.Resource(object.APIVersion, object.Kind)
	if !served {
		resource, _ = j.api.AnyVersion(object.Group(), object.Kind)
	}
	step.At = cluster.Address{Resource: resource, Namespace: object.Namespace, Name: object.Name}
	if stored := step.Stored; stored != nil && stored.Hook == nil {
		_, known := j.api.Resource(stored.APIVersion, stored.Kind)
		if step.StoredUnserved = !known && j.pending.Serving(stored) == nil; step.StoredUnserved {
			if err := j.unanswered(stored); err != nil {
				return err
			}
		}
	}
	if step.Desired == nil || phase(step) == phaseNever {
		return nil
	}
	if err := validMetadata(object); err != nil && !j.DisableValidation {
		return err
	}
	if served {
		return nil
	}
	if step.Managed() {
		made = j.pending
	}
	if step.Definition = made.Serving(object); step.Definition != nil {
		step.Serving = check.Pending
		return nil
	}
	if step.Definition = j.late.Serving(object); step.Definition != nil {
		step.Serving = check.Late
		return nil
	}
	if step.Serving = check.Unknown; j.DisableValidation {
		return nil
	}
	return cmp.Or(j.unanswered(object), error(&UnknownKindError{Object: diff.Name(object), OtherVersion: resource.Version}))
}

func (j *job) unanswered(object *manifest.Object) error {
	if err, found := j.api.Unanswered[schema.FromAPIVersionAndKind(object.APIVersion, "").GroupVersion()]; found {
		return fmt.Errorf("the API %s, used by %s, does not answer: %w; see `kubectl get apiservices`", object.APIVersion, diff.Name(object), err)
	}
	return nil
}

// validMetadata is the test that Helm's client makes when it reads a manifest.
func validMetadata(object *manifest.Object) error {
	data, err := json.Marshal(map[string]any{"metadata": object.Metadata()})
	if err == nil {
		err = kjson.Unmarshal(data, &metav1.PartialObjectMetadata{})
	}
	if err != nil {
		return fmt.Errorf("%s in %s has metadata that Helm cannot read: %w; labels and annotations are maps of strings", diff.Name(object), object.Source, err)
	}
	return nil
}

// UnknownKindError says that neither the cluster nor any known CRD defines an object's kind.
type UnknownKindError struct {
	Object plan.Object
	// OtherVersion is set if the cluster serves the kind in another version.
	OtherVersion string
}

func (e *UnknownKindError) Error() string {
	if e.OtherVersion != "" {
		return fmt.Sprintf("the cluster serves %s as %s and not as %s, which %s uses.\nUpdate the chart, or, if a newer CRD comes first, "+
			"pass it as --crds-from.", e.Object.Kind, e.OtherVersion, e.Object.APIVersion, e.Object)
	}
	return fmt.Sprintf("no CRD defines %s (%s), used by %s.\nIf another release installs it, pass --crds-from with that chart, or plan both with "+
		"`helm diff2 batch`. --disable-validation makes this a warning.", e.Object.Kind, e.Object.APIVersion, e.Object)
}
