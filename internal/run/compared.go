package run

import (
	"context"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/review"
	"github.com/helm-diff2/helm-diff2/internal/review/expect"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
	"github.com/helm-diff2/helm-diff2/plan"
)

// compared is what the changes of a plan were made of.
type compared struct {
	sides  sides
	flags  deploy.Flags
	review review.Review
}

// Runs returns what each result was made of. A release that failed, or that was not rendered, has only its plan.
func Runs(ctx context.Context, results []Result) []expect.Run {
	var identities memo.Map[*cluster.Client, string]
	runs := make([]expect.Run, len(results))
	for i, result := range results {
		runs[i] = expect.Run{Release: result.Release, Changes: func() []plan.Change { return result.Release.Changes }}
		c := result.compared
		if c == nil {
			continue
		}
		runs[i].To, runs[i].Ignore, runs[i].Changes = c.sides.to, result.Target.Diff.Ignore, c.review.Unhidden
		runs[i].Flags = c.flags
		if connected := c.sides.cluster.Cluster; connected != nil {
			client := connected.Client
			runs[i].Server = secrets.WithoutURLPasswords(client.Host())
			runs[i].ClusterUID, _ = identities.Get(client, func() (string, error) { return identityOf(ctx, client, result.Target), nil })
		}
	}
	return runs
}

// identityOf is empty for credentials that may not read kube-system, whose uid lasts as long as its cluster.
func identityOf(ctx context.Context, client *cluster.Client, target Target) string {
	namespace, _ := deadline.Within(ctx, target.Timeout, func(ctx context.Context) (map[string]any, error) {
		return client.GetMetadata(ctx, cluster.NamespaceAddress("kube-system"))
	})
	return fieldpath.Get[string](namespace, "metadata", "uid")
}
