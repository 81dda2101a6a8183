package argocd

import (
	"github.com/helm-diff2/helm-diff2/internal/deploy/apply"
	byargocd "github.com/helm-diff2/helm-diff2/internal/deploy/argocd"
)

type syncPolicy struct {
	Automated                *byargocd.Automated `json:"automated"`
	ManagedNamespaceMetadata *struct {
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
	} `json:"managedNamespaceMetadata"`
	SyncOptions []string `json:"syncOptions"`
}

func (a *application) rules(t byargocd.Tracking) *apply.Rules {
	policy := a.Spec.SyncPolicy
	return new(byargocd.Application{
		Annotations: a.Metadata.Annotations, Finalizers: a.Metadata.Finalizers, Automated: policy.Automated, SyncOptions: policy.SyncOptions, Tracking: t,
	}.Rules())
}
