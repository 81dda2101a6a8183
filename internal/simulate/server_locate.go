package simulate

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// locate finds where each object lives and whether its kind will be served in time, and refuses what the deployer
// could not even read.
func (s server) locate(trials []*trial) error {
	definitions := s.definitionsFor(trials)
	for _, t := range trials {
		if err := s.address(t); err != nil {
			return err
		}
		if looksUpKind(t) {
			if err := s.serve(t, definitions); err != nil {
				return err
			}
			definitions.made = append(definitions.made, ownDefinition(t)...)
		}
	}
	return nil
}

func (s server) address(t *trial) error {
	object := t.Object()
	resource, served := s.api.Resource(object.APIVersion, object.Kind)
	if !served {
		resource, _ = s.api.AnyVersion(object.Group(), object.Kind)
	}
	t.At = cluster.Address{Resource: resource, Namespace: object.Namespace, Name: object.Name}
	if t.Stored == nil || !t.ReadsStored {
		return nil
	}
	resource, served = s.api.Resource(t.Stored.APIVersion, t.Stored.Kind)
	withdrawn := served && withdraws(s.around.Earlier.last(definitionKey(resource)), t.Stored)
	if withdrawn || !served && s.around.Pending.Serving(t.Stored) == nil {
		t.Facts = append(t.Facts, StoredUnserved{})
		return s.unanswered(t.Stored)
	}
	return nil
}

func (s server) serve(t *trial, definitions definitions) error {
	object, strict := t.Desired, t.Write.Reading.Strict && !s.checks.DisableValidation
	if unreadable, is := t.Write.Objection.(deploy.UnreadableMetadata); is && strict {
		return fmt.Errorf("%s in %s has metadata that %s cannot read: %w; labels and annotations are maps of strings",
			diff.Name(object), object.Source, s.script.Writer, unreadable.Err)
	}
	if _, served := s.api.Resource(object.APIVersion, object.Kind); served {
		return nil
	}
	if t.Serving, t.Definition = definitions.bringing(t); t.Serving != Unknown || !strict {
		return nil
	}
	if err := s.unanswered(object); err != nil {
		return err
	}
	return &UnknownKindError{Object: diff.Name(object), OtherVersion: t.At.Version}
}

func (s server) unanswered(object *manifest.Object) error {
	if err, found := s.api.Unanswered[schema.FromAPIVersionAndKind(object.APIVersion, "").GroupVersion()]; found {
		return fmt.Errorf("the API %s, used by %s, does not answer: %w; see `kubectl get apiservices`", object.APIVersion, diff.Name(object), err)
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

// comingDefinitions are the CRDs that may be written before the custom resources of the release.
type comingDefinitions struct {
	server  server
	set     crd.Set
	differs memo.Map[*manifest.Object, bool]
}

func (s server) comingDefinitions(trials []*trial) *comingDefinitions {
	coming := &comingDefinitions{server: s, set: slices.Clone(s.around.Pending)}
	for _, t := range trials {
		if t.Desired != nil && (t.Managed() || t.RunsFirst()) && !t.SameText() {
			coming.set = append(coming.set, ownDefinition(t)...)
		}
	}
	return coming
}

// replacing returns the definition that will replace the cluster's before the object is written, or nil.
func (c *comingDefinitions) replacing(ctx context.Context, object *manifest.Object) (*crd.Definition, error) {
	definition := c.set.Serving(object)
	if definition == nil {
		return nil, nil
	}
	differs, err := c.differs.Get(definition.Object, func() (bool, error) {
		resource, _ := c.server.api.AnyVersion(definition.Object.Group(), definition.Object.Kind)
		live, err := c.server.client.Get(ctx, cluster.Address{Resource: resource, Name: definition.Object.Name})
		if apierrors.IsForbidden(err) {
			return true, nil
		}
		if err != nil {
			return false, err
		}
		return crd.Differs(definition.Object.Fields(), live)
	})
	if !differs {
		return nil, err
	}
	return definition, err
}
