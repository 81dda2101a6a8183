package flux

import (
	"maps"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// The fields of the APIs that are followed, with those that do not bear on a plan.
const (
	kustomizationFields = `buildMetadata commonMetadata components decryption deletionPolicy dependsOn force healthCheckExprs healthChecks ignore
		ignoreMissingComponents images interval kubeConfig namePrefix nameSuffix patches path postBuild prune retryInterval serviceAccountName
		sourceRef suspend targetNamespace timeout wait`
	releaseFields = `chart chartRef commonMetadata dependsOn driftDetection healthCheckExprs install interval kubeConfig maxHistory persistentClient
		postRenderStrategy postRenderers releaseName rollback serviceAccountName storageNamespace suspend targetNamespace test timeout uninstall
		upgrade values valuesFrom waitStrategy`
	chartFields    = "chart ignoreMissingValuesFiles interval reconcileStrategy sourceRef valuesFiles verify version"
	rendererFields = "images patches"
)

// noteUnknownFields names those that are misspelt, or of an older or a newer Flux, such as patchesStrategicMerge.
func (v *view) noteUnknownFields(o *object) {
	note := func(path string, table any, known string) {
		fields := fieldpath.Get[map[string]any](table)
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			if !slices.Contains(strings.Fields(known), name) {
				v.addInput(fields[name])
				v.uncheck("Correct the field's name or its indentation, unless your Flux has it.",
					"%s has %s.%s, which %s lacks, so it is planned without that.", o.key, path, name, apiVersionOf(o.kind))
			}
		}
	}
	spec := o.fields["spec"]
	if o.kind == kindKustomization {
		note("spec", spec, kustomizationFields)
	}
	if o.kind != kindHelmRelease {
		return
	}
	note("spec", spec, releaseFields)
	note("spec.chart.spec", fieldpath.Get[any](spec, "chart", "spec"), chartFields)
	for _, renderer := range fieldpath.Get[[]any](spec, "postRenderers") {
		note("spec.postRenderers[].kustomize", fieldpath.Get[any](renderer, "kustomize"), rendererFields)
	}
}
