package flux

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

const markPrefix = "kustomize.toolkit.fluxcd.io/"

// hasMark reports whether a label or an annotation gives kustomize-controller an order.
func hasMark(fields map[string]any, name, value string) bool {
	return slices.ContainsFunc([]string{"labels", "annotations"}, func(field string) bool {
		return strings.EqualFold(fieldpath.Get[string](fields, "metadata", field, markPrefix+name), value)
	})
}

// isLeftAlone reports whether Flux neither applies nor deletes an object.
func isLeftAlone(fields map[string]any) bool {
	return hasMark(fields, "reconcile", "disabled") || hasMark(fields, "ssa", "Ignore")
}

func keptByMark(fields map[string]any) string {
	for _, mark := range [][2]string{{"prune", "disabled"}, {"reconcile", "disabled"}, {"ssa", "Ignore"}} {
		if hasMark(fields, mark[0], mark[1]) {
			return "it has " + markPrefix + mark[0] + ": " + mark[1]
		}
	}
	return ""
}

func syncRules(o *object, spec kustomizationSpec) deploy.Rules {
	labels := map[string]string{markPrefix + "name": o.name, markPrefix + "namespace": o.namespace}
	var kept, keptOnDelete string
	if !spec.Prune {
		kept = "its Kustomization has prune: false"
	}
	switch {
	case spec.Suspend:
		keptOnDelete = "its Kustomization is suspended"
	case spec.DeletionPolicy == "Orphan":
		keptOnDelete = "its Kustomization has deletionPolicy: Orphan"
	case spec.DeletionPolicy == "", spec.DeletionPolicy == "MirrorPrune":
		keptOnDelete = kept
	}
	return deploy.Rules{
		Name: deployerName, FieldManager: "kustomize-controller", Cascades: keptByMark(o.fields) == "" && keptOnDelete == "",
		Sync: &deploy.Sync{
			NeedsNamespaces: true, Normalizes: true,
			Options: func(object *manifest.Object) deploy.Options {
				head := map[string]any{"metadata": object.Metadata()}
				return deploy.Options{
					ServerSide: true, Recreate: spec.Force || hasMark(head, "force", "enabled"),
					OnlyCreate: hasMark(head, "ssa", "IfNotPresent"),
					Kept:       cmp.Or(keptByMark(head), kept), KeptOnDelete: cmp.Or(keptByMark(head), keptOnDelete),
					KeepWith: markPrefix + "prune=disabled",
				}
			},
			Marked: func(*manifest.Object) (_, _ map[string]string) { return labels, nil },
			Tracks: func(live *manifest.Object) bool {
				has := func(label string) bool {
					return fieldpath.Get[string](live.Metadata(), "labels", label) == labels[label]
				}
				return has(markPrefix+"name") && has(markPrefix+"namespace") && wasApplied(live)
			},
		},
	}
}

// wasApplied tells Flux's objects from those to which a controller has copied their labels, such as Endpoints. Flux itself
// knows them by its inventory.
func wasApplied(live *manifest.Object) bool {
	managers := fieldpath.Get[[]any](live.Metadata(), "managedFields")
	isFlux := func(entry any) bool { return fieldpath.Get[string](entry, "manager") == "kustomize-controller" }
	isDerived := live.Kind == "Endpoints" || len(fieldpath.Get[[]any](live.Metadata(), "ownerReferences")) > 0
	return !isDerived || slices.ContainsFunc(managers, isFlux)
}

// inApplyOrder puts first what other objects need, in the stages and the order of kustomize-controller.
func inApplyOrder(objects []*manifest.Object) []*manifest.Object {
	early := []string{
		"ClusterRoleBinding", "ResourceQuota", "ServiceAccount", "Role", "RoleBinding", "ConfigMap", "Secret", "Service", "LimitRange",
		"Deployment", "StatefulSet", "CronJob", "PodDisruptionBudget",
	}
	rank := func(o *manifest.Object) int {
		if i := slices.Index([]string{"CustomResourceDefinition", "Namespace", "ClusterRole"}, o.Kind); i >= 0 {
			return i - 4
		}
		switch i := slices.Index(early, o.Kind); {
		case strings.HasSuffix(o.Kind, "Class"):
			return -1
		case i >= 0:
			return i
		case strings.HasSuffix(o.Kind, "WebhookConfiguration"):
			return len(early) + 1
		}
		return len(early)
	}
	return slices.SortedStableFunc(slices.Values(objects), func(a, b *manifest.Object) int { return rank(a) - rank(b) })
}

// ignoreRules returns those of spec.ignore that name no more than a kind and a name. What the others cover is shown.
func ignoreRules(specs []ignoreRule) (rules []diff.Rule) {
	for _, spec := range specs {
		target := spec.Target
		objects := strings.ReplaceAll(cmp.Or(target.Kind, "*")+"/"+cmp.Or(target.Name, "*"), ".*", "*")
		if target.Namespace+target.LabelSelector+target.AnnotationSelector != "" || !regexp.MustCompile(`^[\w*/.-]+$`).MatchString(objects) {
			continue
		}
		for _, pointer := range spec.Paths {
			var path strings.Builder
			for step := range strings.SplitSeq(strings.TrimPrefix(pointer, "/"), "/") {
				if _, notIndex := strconv.Atoi(step); notIndex != nil {
					step = strconv.Quote(strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
				}
				path.WriteString("[" + step + "]")
			}
			if rule, err := diff.ParseRule(objects + " " + path.String()); err == nil {
				rules = append(rules, rule)
			}
		}
	}
	return rules
}
