package planner

import (
	"context"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helm-diff2/helm-diff2/internal/check"
	"github.com/helm-diff2/helm-diff2/internal/cluster"
	"github.com/helm-diff2/helm-diff2/internal/crd"
)

// findUse asks, for each CRD that is to be deleted, whether it has objects.
func (j *job) findUse(ctx context.Context) error {
	doomed := slices.DeleteFunc(slices.Clone(j.facts.Steps), func(step *check.Step) bool { return !step.Deleted() || !crd.Is(step.Stored) })
	return eachStep(ctx, doomed, func(ctx context.Context, step *check.Step) error {
		definition := crd.Definition{Object: step.Stored}
		resource, served := j.api.AnyVersion(definition.Group(), definition.Kind())
		if !served {
			return nil
		}
		objects, err := j.client.List(ctx, resource, "", cluster.Query{Limit: 1, MetadataOnly: true})
		if step.InUse = len(objects) > 0 || err != nil; apierrors.IsForbidden(err) {
			return nil
		}
		return err
	})
}

// readQuotas reads the quotas of each namespace in which Helm creates something, its own record included.
func (j *job) readQuotas(ctx context.Context) error {
	if !j.ThreeWay && !j.Foretell || j.DryRun == DryRunNone {
		return nil
	}
	namespaces := map[string]bool{j.Namespace: true}
	for _, step := range j.facts.Steps {
		if step.Outcome != nil && step.Live == nil && step.At.Namespace != "" {
			namespaces[step.At.Namespace] = true
		}
	}
	for _, namespace := range slices.Sorted(maps.Keys(namespaces)) {
		quotas, err := j.client.List(ctx, cluster.Core("resourcequotas"), namespace, cluster.Query{})
		if apierrors.IsForbidden(err) {
			j.facts.QuotasUnread = append(j.facts.QuotasUnread, namespace)
		} else if err != nil {
			return fmt.Errorf("cannot read the quotas of the namespace %s: %w", namespace, err)
		}
		j.facts.Quotas = append(j.facts.Quotas, quotas...)
	}
	return nil
}
