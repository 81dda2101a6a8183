package flux

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy/apply"
	byflux "github.com/helm-diff2/helm-diff2/internal/deploy/flux"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// isLeftAlone reports whether Flux neither applies nor deletes an object.
func isLeftAlone(fields map[string]any) bool {
	return byflux.HasMark(fields, "reconcile", "disabled") || byflux.HasMark(fields, "ssa", "Ignore")
}

func syncRules(o *object, spec kustomizationSpec) *apply.Rules {
	return new(byflux.Kustomization{
		Namespace: o.namespace, Name: o.name, Prune: spec.Prune, Force: spec.Force, Suspend: spec.Suspend, DeletionPolicy: spec.DeletionPolicy,
		Kept: byflux.KeptByMark(o.fields).Stays(),
	}.Rules())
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
