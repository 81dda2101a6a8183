package gitops

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// outcome is what the controllers did with a commit.
type outcome struct {
	Failure string `json:"failure,omitempty"`
	Objects []fate `json:"objects"`
}

type verb string

const (
	created  verb = "created"
	changed  verb = "changed"
	deleted  verb = "deleted"
	madeAnew verb = "made anew"
)

// fate is what became of one object.
type fate struct {
	Object string `json:"object"`
	Verb   verb   `json:"verb"`
	// Incidental marks what a plan may leave out.
	Incidental bool           `json:"incidental,omitempty"`
	After      map[string]any `json:"after,omitempty"`
}

func (f fate) losesData() bool {
	return strings.HasPrefix(f.Object, "PersistentVolumeClaim ") && (f.Verb == deleted || f.Verb == madeAnew)
}

func (o outcome) String() string {
	lines := []string{"the controllers succeeded"}
	if o.Failure != "" {
		lines[0] = "the controllers failed: " + o.Failure
	}
	for _, f := range o.Objects {
		lines = append(lines, fmt.Sprintf("  %s %s", f.Verb, f.Object))
	}
	return strings.Join(lines, "\n")
}

// fates leaves out the objects that stayed as they were, and those in which a controller keeps its own books.
func fates(before, after objects) (all []fate) {
	either := objects{}
	maps.Copy(either, before)
	maps.Copy(either, after)
	for _, id := range slices.Sorted(maps.Keys(either)) {
		o := either[id]
		if v := verbOf(before[id], after[id]); v != "" && o.text("type") != "helm.sh/release.v1" && o.GetKind() != "HelmChart" {
			f := fate{Object: id, Verb: v, Incidental: isIncidental(o, v)}
			if v != deleted && o.GetKind() != "Secret" {
				f.After = content(o)
			}
			all = append(all, f)
		}
	}
	return all
}

func differ(before, after objects) bool {
	return !maps.EqualFunc(before, after, func(a, b object) bool { return verbOf(a, b) == "" })
}

func verbOf(before, after object) verb {
	switch {
	case before.Unstructured == after.Unstructured:
		return ""
	case before.Unstructured == nil:
		return created
	case after.Unstructured == nil:
		return deleted
	case before.GetUID() != after.GetUID():
		return madeAnew
	case !reflect.DeepEqual(content(before), content(after)):
		return changed
	}
	return ""
}

// isIncidental holds for a hook, a namespace that a deployer makes on its way, and an Application that no sync wrote.
func isIncidental(o object, v verb) bool {
	annotations := o.GetAnnotations()
	return annotations["helm.sh/hook"] != "" || annotations["argocd.argoproj.io/hook"] != "" ||
		o.GetKind() == "Namespace" && v == created ||
		o.resource.Group == "argoproj.io" && annotations[trackingID] == ""
}

// isBookkeeping holds for the labels and annotations by which a deployer knows its objects, or is asked to look at them.
func isBookkeeping(key string) bool {
	return slices.Contains([]string{
		"kustomize.toolkit.fluxcd.io/name", "kustomize.toolkit.fluxcd.io/namespace", "helm.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/namespace",
		"meta.helm.sh/release-name", "meta.helm.sh/release-namespace", "kubectl.kubernetes.io/last-applied-configuration",
		requestedAt, trackingID, refresh, refreshSet,
	}, key)
}

// content is what the user has said of an object, with the server's defaults.
func content(o object) map[string]any {
	kept := &unstructured.Unstructured{Object: maps.Clone(o.Object)}
	for _, key := range []string{"metadata", "status", "operation"} {
		delete(kept.Object, key)
	}
	for set, pairs := range map[string]map[string]string{"labels": o.GetLabels(), "annotations": o.GetAnnotations()} {
		if maps.DeleteFunc(pairs, func(key, _ string) bool { return isBookkeeping(key) }); len(pairs) > 0 {
			_ = unstructured.SetNestedStringMap(kept.Object, pairs, "metadata", set)
		}
	}
	return kept.Object
}
