package helmfile

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
)

// Each key of a release and of helmDefaults is in one of these lists, or gives a note. A test holds them against helmfile.

// diffKeys are followed by helmfile itself, when it lists the releases or calls the diff.
func diffKeys() []string {
	return strings.Fields(`
		name namespace kubeContext labels needs installed installedTemplate condition conditionTemplate inherit hooks
		chart chartPath directory version devel forceGoGetter insecureSkipTLSVerify plainHttp skipDeps skipRefresh dependencies
		values valuesTemplate valuesPathPrefix secrets set setTemplate setString env missingFileHandler missingFileHandlerConfig reuseValues
		jsonPatches strategicMergePatches transformers forceNamespace postRenderer postRendererArgs adopt
		args diffArgs suppressDiff suppressOutputLineRegex enableDNS takeOwnership serverSide waitTemplate verifyTemplate
		apiVersions kubeVersion disableAutoDetectedKubeVersionForDiff
		disableValidation disableValidationOnInstall disableOpenAPIValidation skipSchemaValidation`)
}

// syncKeys reach only the upgrade or the uninstall, and are followed in sync.go.
func syncKeys() []string {
	return strings.Fields(`
		force forceConflicts createNamespace skipCRDs historyMax syncReleaseLabels syncArgs verify keyring
		wait waitForJobs trackMode atomic rollbackOnFailure recreatePods updateStrategy cascade`)
}

// idleKeys change neither what is deployed, nor whether it can be.
func idleKeys() []string {
	return strings.Fields(`
		description unitTests timeout waitRetries cleanupOnFail deleteWait deleteTimeout
		trackTimeout trackLogs trackFailedLogs trackKinds skipKinds trackResources kubedogQPS kubedogBurst helmStuckGrace`)
}

// uncheckedKeys bear on the deploy, and are not followed. Each has the words that say how.
func uncheckedKeys() map[string]string {
	return map[string]string{
		"trackFailOnError": "fails the deploy if kubedog does not see the objects become ready",
		"templateArgs":     "reaches the diff, and not the upgrade",
	}
}

// unchecked returns a note for each key that is set, and is neither followed nor idle.
func (r release) unchecked(s state) (notes []side.Unchecked) {
	given := map[string]any{}
	maps.Copy(given, s.defaults())
	maps.Copy(given, r.all)
	given = without(given, slices.Concat(diffKeys(), syncKeys(), idleKeys())...)
	for _, key := range slices.Sorted(maps.Keys(given)) {
		// helmfile prints some of helmDefaults even if they are not set.
		if given[key] == nil || reflect.ValueOf(given[key]).IsZero() {
			continue
		}
		effect, known := uncheckedKeys()[key]
		if !known {
			effect = "is newer than this helm-diff2, and may change the deploy"
		}
		notes = append(notes, side.Unchecked{Message: "The helmfile's key " + key + " " + effect + "; that is not checked."})
	}
	return notes
}
