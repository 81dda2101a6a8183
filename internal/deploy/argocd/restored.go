package argocd

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// restored picks the fields that a write changes only until a controller puts them back as they are.
func restored(live *manifest.Object, isReplaced bool) picker {
	switch group, kind := live.Group(), live.Kind; {
	case group == "argoproj.io" && kind == "Application":
		return emptyInApplication(live.Fields())
	case isReplaced && group == "apps" && kind == "Deployment":
		return pointedAt("/metadata/annotations/deployment.kubernetes.io~1revision")
	case isReplaced && group == "" && kind == "PersistentVolumeClaim":
		return func(path fieldpath.Path, live, desired any) bool {
			return desired == nil && path.String() == "metadata.finalizers" && slices.Equal(fieldpath.Get[[]any](live), []any{"kubernetes.io/pvc-protection"})
		}
	}
	return either()
}

// emptyInApplication picks the empty lists and texts that Argo CD takes out of an Application whenever it syncs that.
func emptyInApplication(application map[string]any) picker {
	return func(path fieldpath.Path, live, desired any) bool {
		list, isList := desired.([]any)
		if isEmpty := desired == "" || isList && len(list) == 0; !isEmpty || live != nil || path[0].Key != "spec" {
			return false
		}
		isValue := slices.ContainsFunc(path, func(step fieldpath.Step) bool { return step.Key == "valuesObject" })
		return !isValue && path[:len(path)-1].Get(application) != nil
	}
}
