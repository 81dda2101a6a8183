package argocd

import (
	"context"
	"maps"
	"slices"

	byargocd "github.com/helm-diff2/helm-diff2/internal/deploy/argocd"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
)

// managedNamespace returns that Namespace as a source, or none. It comes first, as one among the manifests overrules it.
func (a *application) managedNamespace() []resolved {
	policy := a.Spec.SyncPolicy
	given := policy.ManagedNamespaceMetadata
	if given == nil || a.Spec.Destination.Namespace == "" || !slices.Contains(policy.SyncOptions, "CreateNamespace=true") {
		return nil
	}
	return []resolved{{part: func(context.Context) (gitops.Part, error) {
		annotations := map[string]string{}
		maps.Copy(annotations, given.Annotations)
		annotations[byargocd.SyncOptionsAnnotation] = "ServerSideApply=true"
		metadata := map[string]any{"name": a.Spec.Destination.Namespace, "annotations": annotations}
		if len(given.Labels) > 0 {
			metadata["labels"] = given.Labels
		}
		namespace := encoded(map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
		return gitops.Part{Manifests: "---\n# Source: " + byargocd.ManagedNamespaceSource + "\n" + string(namespace) + "\n"}, nil
	}}}
}
