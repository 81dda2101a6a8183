package flux

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// refusals returns what the API server would say to an object of Flux's own kinds: by its CRD if the repository has that,
// and else by the rules that all versions of Flux share.
func (c *commit) refusals(ctx context.Context, fields map[string]any) []string {
	apiVersion, kind := fieldpath.Get[string](fields, "apiVersion"), fieldpath.Get[string](fields, "kind")
	if groupOf(apiVersion) == groupOf(apiVersionOf(kind)) && c.view(c.declared).controllerOf(ctx, kind).hasRemoved(apiVersion) {
		return []string{fmt.Sprintf("this Flux no longer serves %s; write %s", apiVersion, apiVersionOf(kind))}
	}
	schema, _ := c.schemas.Get(apiVersion+" "+kind, func() (*crd.Schema, error) {
		for _, o := range c.objects {
			if o.kind != "CustomResourceDefinition" || !strings.HasSuffix(o.name, "."+groupOf(apiVersion)) {
				continue
			}
			if definition := (crd.Set{{Object: o.asManifest()}}).Serving(headOf(apiVersion, key{kind: kind})); definition != nil {
				return definition.Schema(apiVersion, int(admission.Newest()))
			}
		}
		return nil, nil
	})
	if schema == nil {
		return invalidIn(fields)
	}
	wrong, missing := schema.ForApply().Refusals(ctx, fields, nil)
	return slices.Concat(schema.UnknownFields(fields), wrong, missing)
}

// specRules are those of one kind. A path leads through lists.
type specRules struct {
	required, durations string
	choices             map[string]string
}

func specRulesOf(kind string) specRules {
	const crds, apply, strategies = "Skip Create CreateReplace", "enabled disabled auto", "RemediateOnFailure RetryOnFailure"
	switch kind {
	case kindHelmRelease:
		return specRules{
			required: "interval chart.spec chart.spec.chart chart.spec.sourceRef chart.spec.sourceRef.kind chart.spec.sourceRef.name " +
				"chartRef.kind chartRef.name dependsOn.name valuesFrom.kind valuesFrom.name driftDetection.ignore.paths postRenderers.kustomize.patches.patch",
			durations: "interval timeout chart.spec.interval install.timeout upgrade.timeout rollback.timeout uninstall.timeout test.timeout " +
				"install.strategy.retryInterval upgrade.strategy.retryInterval",
			choices: map[string]string{
				"chart.spec.reconcileStrategy": "ChartVersion Revision", "chart.spec.sourceRef.kind": "HelmRepository GitRepository Bucket",
				"driftDetection.mode": "enabled warn disabled", "install.crds": crds, "upgrade.crds": crds,
				"install.strategy.name": strategies, "upgrade.strategy.name": strategies, "upgrade.remediation.strategy": "rollback uninstall",
				"upgrade.serverSideApply": apply, "rollback.serverSideApply": apply, "upgrade.chartNameChangeStrategy": "InPlaceUpdate Reinstall",
				"uninstall.deletionPropagation": "background foreground orphan", "postRenderStrategy": "nohooks combined separate",
				"waitStrategy.name": "poller legacy",
			},
		}
	case kindKustomization:
		return specRules{
			required:  "interval prune sourceRef sourceRef.kind sourceRef.name dependsOn.name patches.patch images.name decryption.provider",
			durations: "interval retryInterval timeout",
			choices:   map[string]string{"deletionPolicy": "MirrorPrune Delete WaitForTermination Orphan", "decryption.provider": "sops"},
		}
	case kindGitRepository, kindOCIRepository, kindHelmChart, kindBucket:
		return specRules{required: "interval", durations: "interval timeout"}
	case kindHelmRepository:
		return specRules{durations: "interval timeout", choices: map[string]string{"type": "default oci"}}
	}
	return specRules{}
}

// invalidIn holds an object against the rules of its kind.
func invalidIn(fields map[string]any) (problems []string) {
	kind := fieldpath.Get[string](fields, "kind")
	if groupOf(fieldpath.Get[string](fields, "apiVersion")) != groupOf(apiVersionOf(kind)) {
		return nil
	}
	rules, duration := specRulesOf(kind), regexp.MustCompile(`^(\d+(\.\d+)?(ms|s|m|h))+$`)
	for path := range strings.FieldsSeq(rules.required) {
		if slices.Contains(valuesAt(fields["spec"], path), nil) {
			problems = append(problems, "spec."+path+": Required value")
		}
	}
	check := func(path, cure string, fits func(string) bool) {
		for _, value := range valuesAt(fields["spec"], path) {
			if text := fmt.Sprint(value); value != nil && !fits(text) {
				problems = append(problems, fmt.Sprintf("spec.%s: Invalid value: %q: %s", path, text, cure))
			}
		}
	}
	for path := range strings.FieldsSeq(rules.durations) {
		check(path, "write a duration in ms, s, m or h", duration.MatchString)
	}
	for _, path := range slices.Sorted(maps.Keys(rules.choices)) {
		choices := strings.Fields(rules.choices[path])
		check(path, "write one of "+strings.Join(choices, ", "), func(text string) bool { return slices.Contains(choices, text) })
	}
	const longestReleaseName = 53
	check("releaseName", "may not be longer than 53", func(text string) bool { return len(text) <= longestReleaseName })
	return problems
}

// valuesAt returns the last field of a path for each table that the rest leads to. It is nil where such a table lacks it.
func valuesAt(node any, path string) (values []any) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			values = append(values, valuesAt(item, path)...)
		}
	case map[string]any:
		name, rest, goesOn := strings.Cut(path, ".")
		if values = []any{node[name]}; goesOn {
			values = valuesAt(node[name], rest)
		}
	}
	return values
}
