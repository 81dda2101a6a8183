package simulate

import (
	"encoding/json"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// locate finds where each object lives and whether its kind will be served in time, and refuses what Helm
// could not even read.
func (p predictor) locate(steps []Step, late crd.Set) ([]Step, error) {
	if p.api == nil {
		return p.locateOffline(steps, late), nil
	}
	located := make([]Step, len(steps))
	// A hook is read only when its turn comes, so it can use a CRD that this release has made by then.
	made := slices.Concat(p.around.Pending, p.appliedFirst(steps))
	for i, step := range steps {
		step, err := p.address(step)
		written := step.Desired != nil && step.phase() != never
		if err == nil && written {
			step, err = p.serve(step, made, late)
			made = append(made, ownDefinition(step)...)
		}
		if err != nil {
			return nil, err
		}
		located[i] = step
	}
	return located, nil
}

func (p predictor) address(step Step) (Step, error) {
	object := step.Object()
	resource, served := p.api.Resource(object.APIVersion, object.Kind)
	if !served {
		resource, _ = p.api.AnyVersion(object.Group(), object.Kind)
	}
	step.At = cluster.Address{Resource: resource, Namespace: object.Namespace, Name: object.Name}
	stored := step.Stored
	if stored == nil || step.Part == InHooks || p.sync() != nil {
		return step, nil
	}
	if resource, served = p.api.Resource(stored.APIVersion, stored.Kind); served {
		step.StoredUnserved = withdraws(p.around.Earlier.last(definitionKey(resource)), stored)
		return step, nil
	}
	step.StoredUnserved = p.around.Pending.Serving(stored) == nil
	if step.StoredUnserved {
		return step, p.unanswered(stored)
	}
	return step, nil
}

func (p predictor) serve(step Step, made, late crd.Set) (Step, error) {
	object := step.Desired
	// What a stored revision lacks is a finding, as the user has no chart to correct.
	// A sync is tried again, and often holds the objects of controllers that are installed apart.
	strict := p.RendersChart && !p.Flags.DisableValidation && p.sync() == nil
	if err := validMetadata(object); err != nil && strict {
		return step, err
	}
	if _, served := p.api.Resource(object.APIVersion, object.Kind); served {
		return step, nil
	}
	if step.Managed() && p.sync() == nil {
		made = p.around.Pending
	}
	if definition := made.Serving(object); definition != nil {
		step.Serving, step.Definition = Pending, definition
		return step, nil
	}
	if definition := late.Serving(object); definition != nil {
		step.Serving, step.Definition = Late, definition
		return step, nil
	}
	step.Serving = Unknown
	if !strict {
		return step, nil
	}
	if err := p.unanswered(object); err != nil {
		return step, err
	}
	return step, &UnknownKindError{Object: diff.Name(object), OtherVersion: step.At.Version}
}

func (p predictor) unanswered(object *manifest.Object) error {
	if err, found := p.api.Unanswered[schema.FromAPIVersionAndKind(object.APIVersion, "").GroupVersion()]; found {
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
