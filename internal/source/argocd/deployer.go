package argocd

import (
	"cmp"
	"context"
	"slices"
	"strings"

	byargocd "github.com/helm-diff2/helm-diff2/internal/deploy/argocd"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
)

type syncPolicy struct {
	Automated                *byargocd.Automated `json:"automated"`
	ManagedNamespaceMetadata *struct {
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
	} `json:"managedNamespaceMetadata"`
	SyncOptions []string `json:"syncOptions"`
}

// deployer returns what the Application itself says of how it is synced.
func (a *application) deployer(t byargocd.Tracking) *byargocd.Application {
	policy, to := a.Spec.SyncPolicy, a.Spec.Destination
	deployer := &byargocd.Application{
		Name: a.Metadata.Name, Annotations: a.Metadata.Annotations, Finalizers: a.Metadata.Finalizers,
		Automated: policy.Automated, SyncOptions: policy.SyncOptions, Ignore: a.Spec.IgnoreDifferences, Tracking: t,
		Destination: byargocd.Destination{Name: to.Name, Server: strings.TrimRight(to.Server, "/"), Namespace: to.Namespace, Written: cmp.Or(to.Name, to.Server)},
	}
	for _, s := range a.sources() {
		deployer.Repositories = append(deployer.Repositories, s.RepoURL)
	}
	return deployer
}

// configure adds to an entry what its project and argocd-cm say. Any Application may deploy those, so this comes last.
func (r *reading) configure(ctx context.Context, n *node) {
	entry, deployer := &n.entry, n.entry.Application
	config := r.settings.configFor(ctx, r.Live, n)
	deployer.Destination = r.settings.completed(deployer.Destination, n.cluster)
	deployer.Project, deployer.Filter = r.settings.project(ctx, r.Live, n), config.filter()
	deployer.ProjectName = n.app.projectName()
	deployer.Ignore = slices.Concat(deployer.Ignore, config.ignoreDifferences())
	for _, ignore := range deployer.Ignore {
		entry.Unchecked = append(entry.Unchecked, ignore.Unchecked(r.Live != nil)...)
	}
	inputs := []any{entry.Inputs, deployer.Project, deployer.Destination, deployer.Filter, deployer.Ignore}
	if options, isKnown := config.buildOptions(); isKnown && len(n.builds) > 0 && entry.Parts != nil {
		parts := entry.Parts
		entry.Parts = func(ctx context.Context) ([]gitops.Part, error) {
			for _, refusal := range n.builds {
				if err := refusal(ctx, options); err != nil {
					return nil, err
				}
			}
			return parts(ctx)
		}
		inputs = append(inputs, options)
	}
	if n.app.hasNullValue() && !n.keepsNulls() {
		entry.Unchecked = append(entry.Unchecked, gitops.Unchecked{
			Message: "A null in valuesObject is left out, as a client-side apply of the Application drops it.",
			Fix:     "Write it in helm.values, or apply the Application on the server.",
		})
		inputs = append(inputs, "no nulls")
	}
	entry.Inputs = digest(inputs...)
}
