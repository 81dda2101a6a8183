package admission

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFieldThatTheServerDropsIsNoChange(t *testing.T) {
	job := func(spec, pod string) map[string]any {
		return parse(t, "{apiVersion: batch/v1, kind: Job, spec: {"+spec+"template: {spec: {"+pod+"containers: [{name: c, image: c}]}}}}")
	}
	plain, gated, indexed := job("", ""), job("", "hostUsers: false, "), job("completionMode: Indexed, ", "")
	assert.Empty(t, Immutable(Write{Kubernetes: 30, Live: true, Stored: gated, Before: plain, After: gated}))
	assert.Len(t, Immutable(Write{Kubernetes: 34, Live: true, Stored: plain, Before: plain, After: gated}), 1)
	assert.Empty(t, Immutable(Write{Kubernetes: 21, Before: plain, After: indexed}))
	assert.Len(t, Immutable(Write{Kubernetes: 22, Before: plain, After: indexed}), 1)
}

func TestImmutable(t *testing.T) {
	const headless = `{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {clusterIP: None, ports: [{port: 80}]}}`
	const quota = `{apiVersion: v1, kind: ResourceQuota, metadata: {name: few}, spec: {hard: {pods: 1}, scopes: [BestEffort, Terminating]}}`
	const driver = `{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk}, spec: {attachRequired: true}}`
	suspendedJob := strings.Replace(validJob, "backoffLimit: 0", "suspend: true", 1)
	for object, edits := range map[string][]edit{
		validDeployment:  {{"app: web", "app: db", "spec.selector"}, {"web:1", "web:2", ""}},
		validStatefulSet: {{"serviceName: db", "serviceName: web", "spec.serviceName"}, {"2Gi", "3Gi", "spec.volumeClaimTemplates"}, {"2Gi", "2048Mi", ""}, {"replicas: 3", "replicas: 4", ""}},
		validJob:         {{"web:1", "web:2", "spec.template"}, {"containers:", "nodeSelector: {a: b}, containers:", "spec.template"}, {"backoffLimit: 0", "backoffLimit: 1", ""}},
		suspendedJob:     {{"web:1", "web:2", "spec.template"}, {"containers:", "nodeSelector: {a: b}, containers:", ""}},
		validCronJob:     {{"web:1", "web:2", ""}},
		validPod:         {{"/tls", "/ssl", "mountPath"}, {"500m", "600m", "resources"}, {"web:1", "web:2", ""}},
		validService:     {{"NodePort", "ClusterIP, clusterIP: None", "spec.clusterIP"}, {"NodePort", "LoadBalancer", ""}},
		headless:         {{"None", "10.0.0.9", "spec.clusterIP"}, {"clusterIP: None", "type: ExternalName, externalName: db.example.com", ""}},
		validClaim:       {{"2Gi", "1Gi", "cannot shrink"}, {"fast", "slow", "spec.storageClassName"}, {"Once", "Many", "spec.accessModes"}, {"2Gi", "3Gi", ""}},
		validVolume:      {{"/a", "/b", "spec.hostPath"}, {"1Gi", "2Gi", ""}},
		validClass:       {{"provisioner:", "reclaimPolicy: Retain, provisioner:", "reclaimPolicy"}, {"provisioner:", "reclaimPolicy: Delete, provisioner:", ""}},
		validConfigMap:   {{"one", "two", "data"}, {"true", "false", "immutable"}, {"front", "back", ""}},
		validSecret:      {{"Opaque", "example.com/login", "type"}, {"type: Opaque, ", "", ""}, {"user: me", "user: you", ""}},
		validPriority:    {{"1000000000", "1", "value"}},
		validBinding:     {{"view", "edit", "roleRef"}, {"team", "others", ""}},
		validDefinition:  {{"Namespaced", "Cluster", "spec.scope"}, {"name: v1", "name: v2", "stored as v1"}, {"served: true", "served: false", ""}},
		quota:            {{", Terminating", "", "spec.scopes"}, {"BestEffort, Terminating", "Terminating, BestEffort", ""}},
		driver:           {{"true", "false", "spec.attachRequired"}, {"attachRequired", "podInfoOnMount", ""}},
	} {
		for _, e := range append(edits, edit{}) {
			e.check(t, Immutable(Write{Kubernetes: 34, Before: parse(t, object), After: e.of(t, object)}))
		}
	}
}

func TestOnlyABoundClaimGrows(t *testing.T) {
	for phase, want := range map[string]string{"Pending": "until the claim is bound", "Bound": ""} {
		live := strings.Replace(validClaim, "spec:", "status: {phase: "+phase+"}, spec:", 1)
		grow := edit{"2Gi", "3Gi", want}
		grow.check(t, Immutable(Write{Kubernetes: 34, Live: true, Before: parse(t, live), After: grow.of(t, live)}))
	}
}

func TestOnlyALiveServiceShowsItsAddress(t *testing.T) {
	at := func(address string) map[string]any {
		return edit{old: "NodePort", new: "NodePort, clusterIP: " + address}.of(t, validService)
	}
	unsure := Immutable(Write{Kubernetes: 34, Before: parse(t, validService), After: at("10.0.0.9")})
	sure := Immutable(Write{Kubernetes: 34, Live: true, Before: at("10.0.0.8"), After: at("10.0.0.9")})
	require.Len(t, unsure, 1)
	require.Len(t, sure, 1)
	assert.NotZero(t, unsure[0].Unless)
	assert.Zero(t, sure[0].Unless)
	assert.Empty(t, Immutable(Write{Kubernetes: 34, Live: true, Before: at("10.0.0.8"), After: parse(t, validService)}))
}
