package check

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Unlisted is the note on the releases of one namespace that a batch does not list.
func Unlisted(kubeContext string, releases []store.Name) plan.Finding {
	names := make([]string, len(releases))
	for i, release := range releases {
		names[i] = release.Name
	}
	first := Instance{KubeContext: kubeContext, Release: merge.Release{Namespace: releases[0].Namespace, Name: releases[0].Name}}
	return plan.Finding{
		Code: plan.Unlisted, Severity: plan.Note,
		Message: fmt.Sprintf("The namespace %s also holds releases that the batch does not list, and that stay as they are: %s.", first.Release.Namespace, some(names)),
		Fix:     fix(advice("To remove one, list it with `installed: false`. To see what it is:"), first.helm("status")),
	}
}
