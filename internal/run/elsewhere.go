package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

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
		return c.records.Namespaces(ctx, missing.Name)
	})
	// With two clusters, it may be the other that lacks the release.
	if len(namespaces) == 0 || slices.Contains(namespaces, missing.Namespace) {
		return message
	}
	const most = 5
	pointer := fmt.Sprintf(", but there is one in %s (did you mean --namespace %s?)", strings.Join(namespaces[:min(len(namespaces), most)], " and in "), namespaces[0])
	return strings.Replace(message, missing.Error(), missing.Error()+pointer, 1)
}
