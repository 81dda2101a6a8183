package argocd

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
	"github.com/helm-diff2/helm-diff2/manifest"
)

func TestIgnoredFieldsAreTakenFromTheLiveObject(t *testing.T) {
	fields := func(text string) (decoded map[string]any) {
		require.NoError(t, yaml.Unmarshal([]byte(text), &decoded))
		return decoded
	}
	const managers = "metadata: {managedFields: [{manager: scaler, fieldsV1: {'f:spec': {'f:size': {}}}}]}, "
	live := fields("{" + managers + "spec: {size: 5, a/b: live, boxes: [{name: proxy, image: live}, {name: web, image: live}]}}")
	const desired = "{spec: {size: 1, boxes: [{name: web, image: own}]}}"
	for want, ignore := range map[string]IgnoreDifferences{
		desired: {Group: "apps", JSONPointers: []string{"/spec"}},
		"{spec: {size: 1, a/b: live, boxes: [{name: web, image: own}]}}":                  {JSONPointers: []string{"/spec/a~1b", "/none/deep"}},
		"{spec: {size: 1, boxes: [{name: web, image: live}]}}":                            {JQPathExpressions: []string{".spec.boxes[]?.image"}},
		"{spec: {size: 1, boxes: [{name: proxy, image: live}, {name: web, image: own}]}}": {JQPathExpressions: []string{`.spec.boxes[] | select(.name == "proxy")`}},
		"{spec: {size: 5, boxes: [{name: web, image: own}]}}":                             {ManagedFieldsManagers: []string{"scaler"}},
	} {
		ignore.Kind = "P*"
		picks := Application{Ignore: []IgnoreDifferences{ignore}}.ignored(&manifest.Object{APIVersion: "v1", Kind: "Pod"}, live)
		assert.Equal(t, fields(want), withFieldsOf(live, fields(desired), picks))
	}
}

func TestWhatCannotBeFollowedIsNamed(t *testing.T) {
	ignore := IgnoreDifferences{JQPathExpressions: []string{`.webhooks[]?.clientConfig."ca.crt"`, ".a | keys"}, ManagedFieldsManagers: []string{"scaler"}}
	assert.Len(t, ignore.Unchecked(true), 1)
	assert.Len(t, ignore.Unchecked(false), 2)
}

func TestAnEmptyListInAnApplicationIsNoChange(t *testing.T) {
	const application = "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}, spec: {source: {helm: {valuesObject: {a: 1%s}}}%s}}"
	objects := pt.Side(t, fmt.Sprintf(application, "", ""), fmt.Sprintf(application, ", b: []", ", info: [], syncPolicy: {syncOptions: []}"),
		fmt.Sprintf(application, ", b: []", ", syncPolicy: {syncOptions: []}")).Objects
	assert.Equal(t, objects[2].Fields(), withFieldsOf(objects[0].Fields(), objects[1].Fields(), restored(objects[0], false)))
}
