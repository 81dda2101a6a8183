package simulate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
	"github.com/helm-diff2/helm-diff2/plan"
)

func (s server) try(ctx context.Context, trials []*trial) error {
	if err := s.locate(trials); err != nil {
		return err
	}
	coming, kubernetes := s.comingDefinitions(trials), s.kubernetes()
	_, err := parallel.Map(ctx, trials, func(ctx context.Context, t *trial) (_ struct{}, err error) {
		if t.Serving == Served && looksUpKind(t) {
			t.Definition, err = coming.replacing(ctx, t.Desired)
		}
		if err == nil {
			err = s.tryOne(ctx, t)
		}
		if err != nil {
			return struct{}{}, fmt.Errorf("%s: %w", diff.Name(t.Object()), err)
		}
		t.validate(s.script.Operation, kubernetes)
		return struct{}{}, nil
	})
	return err
}

// tryOne reads the live object if it matters, and merges if the plan asks for that.
func (s server) tryOne(ctx context.Context, t *trial) (err error) {
	if t.Live, err = s.readIfNeeded(ctx, t); err != nil {
		return err
	}
	t.decide()
	switch {
	case t.Deleted() && crd.Is(t.Stored):
		return s.findUse(ctx, t)
	case t.Part == deploy.InCRDs && t.Desired != nil && !t.Written:
		return s.compareWithFolder(t)
	case t.Written && s.merges(t) && t.Live.Known():
		return s.merge(ctx, t)
	}
	return nil
}

// merges reports whether the item's write, if it is sent, is worked out on the live object.
func (s server) merges(t *trial) bool {
	if t.Part == deploy.InHousekeeping {
		return t.Write != nil && s.checks.Merges() && s.checks.AllowsDryRunWrites()
	}
	return t.Write != nil && (s.checks.Merges() || t.Write.Original == deploy.NoOriginal)
}

// readIfNeeded reads as little of the live object as the plan can do with.
func (s server) readIfNeeded(ctx context.Context, t *trial) (Live, error) {
	if t.IsRecord() {
		return Live{State: Absent}, nil
	}
	if t.Part == deploy.InHousekeeping {
		if s.script.Name != plan.Install && !s.checks.Merges() {
			return Live{State: Unread}, nil
		}
		return s.read(ctx, t, true)
	}
	merged := s.merges(t)
	leaves := t.Desired == nil && (t.Managed() || s.script.Removes)
	inDoubt := t.Managed() && s.script.Old == deploy.OldInDoubt
	mayLoseData := len(t.Events) > 0 && slices.Contains([]string{"PersistentVolumeClaim", "Namespace", "StatefulSet"}, t.Desired.Kind)
	inFolder := t.Part == deploy.InCRDs && t.Desired != nil
	needed := merged || leaves || inDoubt || mayLoseData || inFolder || t.New()
	if !needed {
		return Live{State: Unread}, nil
	}
	// A three-way comparison shows the live object, so it cannot do without.
	shown := s.checks.ThreeWay && (merged || leaves)
	// What goes with a Service or a StatefulSet is in its spec.
	takesAlong := leaves && (isService(t.Object()) || isStatefulSet(t.Object()))
	live, err := s.read(ctx, t, merged || shown || takesAlong || inFolder)
	if live.State == Forbidden && shown && !s.checks.CheckPermissions {
		return live, live.Err
	}
	return live, err
}

// read reads the live object, or its metadata.
func (s server) read(ctx context.Context, t *trial, whole bool) (Live, error) {
	if t.At.Resource.Resource == "" || t.At.Name == "" {
		return Live{State: Absent}, nil
	}
	get := s.client.GetMetadata
	if whole {
		get = s.client.Get
	}
	object, err := get(ctx, t.At)
	switch {
	case apierrors.IsForbidden(err):
		return Live{State: Forbidden, Err: err}, nil
	case conversionFails(err):
		return Live{State: Unconvertible, Err: err}, nil
	case err != nil:
		return Live{}, err
	case object == nil:
		return Live{State: Absent}, nil
	case s.around.Earlier.last(keyOf(t.Object())).deletes():
		return Live{State: DeletedEarlier}, nil
	}
	return Live{State: Present, Object: object, Whole: whole}, nil
}

// The server gives this failure no reason of its own, so only its words tell it.
func conversionFails(err error) bool {
	return err != nil && strings.Contains(err.Error(), "conversion webhook for")
}

// findUse asks whether a CRD has objects. One that cannot be asked may have.
func (s server) findUse(ctx context.Context, t *trial) error {
	definition := crd.Definition{Object: cmp.Or(t.before(), t.Stored)}
	resource, served := s.api.AnyVersion(definition.Group(), definition.Kind())
	if !served {
		return nil
	}
	objects, err := s.client.List(ctx, resource, "", cluster.Query{Limit: 1, MetadataOnly: true})
	if len(objects) > 0 || apierrors.IsForbidden(err) || conversionFails(err) {
		t.Facts, err = append(t.Facts, InUse{}), nil
	}
	return err
}
