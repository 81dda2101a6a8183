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

// isNew reports whether a pull request adds the object, or changes this field of it.
func (r *reading) isNew(o *object, path ...string) bool {
	if r.Base == nil {
		return false
	}
	old := r.before().objects[o.key]
	return old == nil || fieldpath.Get[string](old.fields, path...) != fieldpath.Get[string](o.fields, path...)
}

// noteUnknownFields names those that are misspelt, or of an older or a newer Flux, such as patchesStrategicMerge, and
// those of which only the cluster knows whether they work.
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
	if written := fieldpath.Get[string](o.fields, "apiVersion"); strings.Contains(written, "beta") && !v.hasCluster(o.key) && v.isNew(o, "apiVersion") {
		v.uncheck("Write "+apiVersionOf(o.kind)+", or plan against the cluster.", "%s is of %s, which today's Flux no longer serves.", o.key, written)
	}
	account := fieldpath.Get[string](o.fields, "spec", "serviceAccountName")
	if account != "" && !v.hasCluster(o.key) && v.isNew(o, "spec", "serviceAccountName") {
		v.uncheck("Plan against the cluster.", "%s now deploys as the service account %s, whose rights only the cluster knows.", o.key, account)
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
