package argocd

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	byargocd "github.com/helm-diff2/helm-diff2/internal/deploy/argocd"
	"github.com/helm-diff2/helm-diff2/manifest"
)

func TestObjectsAreArrangedAsASyncWritesThem(t *testing.T) {
	const waveOf = "argocd.argoproj.io/sync-wave: "
	given := parsed(t, object("Service", "twice", "a: first")+object("Widget", "custom", "")+object("Secret", "late", waveOf+"'1'")+
		object("Namespace", "web", waveOf+"'2'")+object("Pod", "test", "helm.sh/hook: test")+object("Pod", "unknown", byargocd.HookAnnotation+": Never")+
		object("Job", "after", "helm.sh/hook: pre-install, "+byargocd.HookAnnotation+": PostSync, argocd.argoproj.io/hook-delete-policy: HookSucceeded")+
		object("Job", "before", "helm.sh/hook: 'pre-install,pre-upgrade', helm.sh/hook-weight: '5'")+object("Service", "twice", "a: last")+object("Secret", "early", ""))
	arranged := arrange(given)
	require.Equal(t, []string{"web", "before", "early", "twice", "custom", "late", "after"}, namesOf(arranged))
	assert.Equal(t, &manifest.Hook{Events: []string{"pre-sync"}, Weight: 5, DeletePolicies: []string{"before-hook-creation"}}, arranged[1].Hook)
	assert.Equal(t, &manifest.Hook{Events: []string{"post-sync"}, DeletePolicies: []string{"hook-succeeded"}}, arranged[6].Hook)
	assert.Contains(t, arranged[3].Text, "last")
	assert.Nil(t, given[6].Hook)
}

func TestHooksWithoutANameGetOne(t *testing.T) {
	const nameless = "---\n{apiVersion: batch/v1, kind: Job, metadata: {generateName: db-, annotations: {%s}}}\n"
	hook := fmt.Sprintf(nameless, byargocd.HookAnnotation+": PreSync")
	given := parsed(t, hook+hook+fmt.Sprintf(nameless, ""))
	assert.Equal(t, []string{"db-generated", "db-generated-2", ""}, namesOf(arrange(given)))
	assert.NotContains(t, given[0].Metadata(), "name")
}

func TestIgnoreDifferences(t *testing.T) {
	ignore := ignoreDifferences{
		Group: "apps", Kind: "Deployment", Namespace: "web", JSONPointers: []string{"/spec/replicas", "/metadata/labels/a.b~1c", "/items/0"},
		JQPathExpressions:     []string{`.spec.containers[] | select(.name == "proxy") | .image`, `.webhooks[]?.clientConfig."ca.crt"`, `.a | keys`},
		ManagedFieldsManagers: []string{"autoscaler"},
	}
	rules, unexpressed := ignoreRules([]ignoreDifferences{ignore})
	assert.Equal(t, `[Deployment spec.replicas Deployment metadata.labels["a.b/c"] Deployment items[0] `+
		`Deployment spec.containers[name=proxy].image Deployment webhooks[*].clientConfig["ca.crt"]]`, fmt.Sprint(rules))
	assert.Len(t, unexpressed, 2)
	assert.True(t, ignore.selects()(&manifest.Object{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "web"}))
	assert.False(t, ignore.selects()(&manifest.Object{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "other"}))
	assert.False(t, ignore.selects()(&manifest.Object{APIVersion: "example.com/v1", Kind: "Deployment", Namespace: "web"}))
}
