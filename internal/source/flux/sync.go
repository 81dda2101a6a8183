package flux

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/helm-diff2/helm-diff2/diff"
	byflux "github.com/helm-diff2/helm-diff2/internal/deploy/flux"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// rules are those of a Kustomization or a ResourceSet as its object says.
func (o *object) rules() byflux.Kustomization {
	spec, _ := o.applierSpec() // Its entry tells what is wrong with it.
	return (&kustomization{object: o, spec: spec}).rules()
}

// rules are those by the spec that counts.
func (k *kustomization) rules() byflux.Kustomization {
	rules := byflux.Kustomization{
		Namespace: k.namespace, Name: k.name, IsResourceSet: k.kind == kindResourceSet, Leaves: ignoredPaths(k.spec.Ignore),
		Prune: k.spec.Prune, Force: k.spec.Force, Suspended: k.spec.Suspend, DeletionPolicy: k.spec.DeletionPolicy, HasTargetNamespace: k.spec.TargetNamespace != "",
	}
	if rules.IsResourceSet {
		rules.Leaves = filledByOperator
	}
	return rules
}

// ignoredPaths returns nil if there are no rules.
func ignoredPaths(rules []ignoreRule) func(*manifest.Object) []string {
	if len(rules) == 0 {
		return nil
	}
	return func(o *manifest.Object) (pointers []string) {
		for _, rule := range rules {
			if selects(rule.Target, o) {
				pointers = append(pointers, rule.Paths...)
			}
		}
		return pointers
	}
}

// selects is false for a selector that cannot be parsed.
func selects(target types.Selector, o *manifest.Object) bool {
	matches := func(selector string, pairs map[string]string) bool {
		parsed, err := labels.Parse(selector)
		return err == nil && parsed.Matches(labels.Set(pairs))
	}
	names, err := types.NewSelectorRegex(&target)
	fields := unstructured.Unstructured{Object: o.Fields()}
	kind := fields.GroupVersionKind()
	return err == nil && names.MatchGvk(resid.Gvk{Group: kind.Group, Version: kind.Version, Kind: kind.Kind}) &&
		names.MatchName(o.Name) && names.MatchNamespace(o.Namespace) &&
		matches(target.LabelSelector, fields.GetLabels()) && matches(target.AnnotationSelector, fields.GetAnnotations())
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

// ignoreRules returns those of spec.ignore that name no more than a kind and a name. With no cluster, what the others cover is shown.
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
