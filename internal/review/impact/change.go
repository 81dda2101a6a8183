package impact

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

func (j *judge) ofChange(change plan.Change) Verdict {
	fates := map[plan.Action]string{plan.Add: "added", plan.Remove: "removed", plan.Adopt: "adopted", plan.Orphan: "orphaned"}
	if change.Action != plan.Update {
		return review("%s is %s", change.Object, fates[change.Action])
	}
	pods, verdict := podsOf(change), none()
	var restartedBy fieldpath.Path
	// By position, as the order of a list may count.
	for _, difference := range fieldpath.CompareByPosition(change.Before, change.After) {
		inPod, isInPod := pods.within(difference.Path)
		j.changesOwn = j.changesOwn || !inputsOf(change.Object).cover(difference.Path)
		switch {
		case isInPod && isImage(inPod):
			verdict = verdict.or(ofImage(change.Object, difference))
		case isInPod && isChecksum(inPod) && j.relabelsConfig():
			// It hashes a whole manifest, with its labels.
		case isInPod && repeatsTag(change, inPod, difference):
		case isMetadata(difference.Path), isInPod && isMetadata(inPod):
			verdict = verdict.or(j.ofLabel(change.Object, difference))
		default:
			verdict = verdict.or(j.ofDeclaration(change, difference))
		}
		if isInPod && pods.restart && restartedBy == nil {
			restartedBy = difference.Path
		}
	}
	if restartedBy != nil && plan.ImpactImages.Above(verdict.Impact) {
		return review("%s restarts with no new image, for %s", change.Object, restartedBy)
	}
	return verdict
}

// changed is the verdict on a field that is not routine.
func changed(object plan.Object, path fieldpath.Path) Verdict {
	// The keys of a ConfigMap or a Secret are its content, which the plan may be asked to hide.
	if (object.Kind == "ConfigMap" || object.Kind == "Secret") && path[0].Key != "metadata" {
		path = path[:1]
	}
	// Where a list loses an item, those after it differ too. So only the list is named, unless it is that of the containers.
	for i := 1; i < len(path); i++ {
		if path[i].InList && path[i-1].Key != "containers" {
			path = path[:i]
		}
	}
	return review("%s changes %s", object, path)
}

// podTemplate says where an object describes its pods.
type podTemplate struct {
	keys []string
	// found is false for a kind that makes none, or of which it is not known what a new image does.
	found bool
	// restart says that any change there replaces running pods.
	restart bool
}

func kindOf(object plan.Object) string {
	return schema.FromAPIVersionAndKind(object.APIVersion, object.Kind).GroupKind().String()
}

func podsOf(change plan.Change) podTemplate {
	switch kindOf(change.Object) {
	case "Deployment.apps", "StatefulSet.apps", "DaemonSet.apps", "Rollout.argoproj.io":
		return podTemplate{keys: []string{"spec", "template"}, found: true, restart: true}
	case "CronJob.batch":
		return podTemplate{keys: []string{"spec", "jobTemplate", "spec", "template"}, found: true}
	case "Job.batch":
		// Any other Job must be made anew to change, and then runs again. A hook that runs is judged as that.
		return podTemplate{keys: []string{"spec", "template"}, found: change.Hook}
	case "Pod":
		return podTemplate{found: true}
	}
	return podTemplate{}
}

// within returns a path as it counts from the template.
func (t podTemplate) within(path fieldpath.Path) (fieldpath.Path, bool) {
	if !t.found || !startsWith(path, t.keys...) {
		return nil, false
	}
	return path[len(t.keys):], true
}

// startsWith takes "[]" for any item of a list.
func startsWith(path fieldpath.Path, keys ...string) bool {
	return len(path) >= len(keys) && slices.EqualFunc(path[:len(keys)], keys, func(step fieldpath.Step, key string) bool {
		if step.InList {
			return key == "[]"
		}
		return step.Key == key
	})
}

func is(path fieldpath.Path, keys ...string) bool {
	return len(path) == len(keys) && startsWith(path, keys...)
}

func isImage(inPod fieldpath.Path) bool {
	return is(inPod, "spec", "containers", "[]", "image") || is(inPod, "spec", "initContainers", "[]", "image")
}

// isMetadata reports whether the path is that of one label or annotation. A CronJob has more for its Jobs.
func isMetadata(path fieldpath.Path) bool {
	if startsWith(path, "spec", "jobTemplate") {
		path = path[2:]
	}
	return len(path) == 3 && (startsWith(path, "metadata", "labels") || startsWith(path, "metadata", "annotations"))
}

func isChecksum(inPod fieldpath.Path) bool {
	return len(inPod) == 3 && startsWith(inPod, "metadata", "annotations") && strings.Contains(strings.ToLower(inPod[2].Key), "checksum")
}

// repeatsTag reports whether a variable tells the program its own version, and goes up with an image of the pod.
func repeatsTag(change plan.Change, inPod fieldpath.Path, difference fieldpath.Difference) bool {
	if !is(inPod, "spec", "containers", "[]", "env", "[]", "value") {
		return false
	}
	name := strings.ToUpper(inPod[4].Name)
	saysVersion := strings.HasSuffix(name, "VERSION") || strings.HasSuffix(name, "RELEASE") || strings.HasSuffix(name, "TAG")
	return saysVersion && slices.Contains(tagSteps(change), stepOf(difference))
}

// relabelsConfig reports whether a ConfigMap or a Secret changes. Its own verdict says whether in more than its labels.
func (j *judge) relabelsConfig() bool {
	return slices.ContainsFunc(j.changes, func(change plan.Change) bool { return change.Kind == "ConfigMap" || change.Kind == "Secret" })
}
