package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
)

// Failure returns why a release has no plan. If it was not found, that names the other namespaces that have it,
// as far as the credentials may see them.
func (p *Planner) Failure(ctx context.Context, result Result) string {
	message, missing := result.Release.Error, result.missing
	if missing == nil || missing.Revision > 0 {
		return message
	}
	namespaces, _ := deadline.Within(ctx, result.Target.Timeout, func(ctx context.Context) ([]string, error) {
		c, err := p.connect(result.Target.Cluster)
		if err != nil {
			return nil, err
		}
		return c.Records.Namespaces(ctx, missing.Name)
	})
	// With two clusters, it may be the other that lacks the release.
	if len(namespaces) == 0 || slices.Contains(namespaces, missing.Namespace) {
		return message
	}
	const most = 5
	pointer := fmt.Sprintf(", but there is one in %s (did you mean --namespace %s?)", strings.Join(namespaces[:min(len(namespaces), most)], " and in "), namespaces[0])
	return strings.Replace(message, missing.Error(), missing.Error()+pointer, 1)
}

// Installed lists the releases in a namespace, or in all if it is empty.
func (p *Planner) Installed(ctx context.Context, target Target) ([]store.Name, error) {
	return deadline.Within(ctx, target.Timeout, func(ctx context.Context) ([]store.Name, error) {
		c, err := p.connect(target.Cluster)
		if err != nil {
			return nil, err
		}
		names, err := c.Records.Installed(ctx, target.Namespace)
		foundNone := err == nil && len(names) == 0
		if foundNone && target.Namespace != "" {
			err = c.requireNamespace(ctx, target.Namespace)
		}
		return names, err
	})
}

// requireNamespace tells a namespace without releases from one that is misspelt, if these credentials may see that.
func (c connection) requireNamespace(ctx context.Context, name string) error {
	found, err := c.Client.GetMetadata(ctx, cluster.NamespaceAddress(name))
	switch {
	case apierrors.IsForbidden(err):
		return nil
	case err != nil:
		return fmt.Errorf("cannot read the namespace %s: %w", name, err)
	case found == nil:
		return fmt.Errorf("the namespace %s does not exist; check --namespace and --kube-context", name)
	}
	return nil
}
