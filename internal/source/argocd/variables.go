package argocd

import (
	"cmp"
	"context"
	"os"
	"strings"
)

// expand fills in the variables of Argo CD's build environment. As there, any other is empty, and $$ is a dollar sign.
func (s *sourceOf) expand(ctx context.Context, text string) string {
	return os.Expand(text, func(name string) string {
		if digits, found := map[string]int{"ARGOCD_APP_REVISION": 256, "ARGOCD_APP_REVISION_SHORT": 7, "ARGOCD_APP_REVISION_SHORT_8": 8}[name]; found {
			revision := s.revision(ctx)
			return revision[:min(digits, len(revision))]
		}
		return map[string]string{
			"$":                                 "$",
			"ARGOCD_APP_NAME":                   s.instance,
			"ARGOCD_APP_NAMESPACE":              s.app.Spec.Destination.Namespace,
			"ARGOCD_APP_PROJECT_NAME":           s.app.projectName(),
			"ARGOCD_APP_SOURCE_REPO_URL":        s.RepoURL,
			"ARGOCD_APP_SOURCE_PATH":            s.Path,
			"ARGOCD_APP_SOURCE_TARGET_REVISION": s.TargetRevision,
		}[name]
	})
}

// revision is the commit, or the version of a packaged chart.
func (s *sourceOf) revision(ctx context.Context) string {
	if s.repository == nil {
		return s.TargetRevision
	}
	const digits = 40
	return cmp.Or(s.repository.Head(ctx), strings.Repeat("0", digits))
}
