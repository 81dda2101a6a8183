package admission

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHowManyPodsRun(t *testing.T) {
	for _, c := range []struct {
		object, old, new string
		count            int32
		surges           bool
	}{
		{validDeployment, "replicas: 0, ", "", 1, true},
		{validDeployment, "maxUnavailable: 0}}", "maxUnavailable: 1}}", 0, false},
		{validStatefulSet, "", "", 3, false},
		{validJob, "backoffLimit: 0", "parallelism: 5, completions: 2", 2, false},
		{validCronJob, "schedule:", "suspend: true, schedule:", 0, false},
	} {
		pods := PodsOf(edit{old: c.old, new: c.new}.of(t, c.object))
		assert.Equal(t, c.count, pods.Count, c)
		assert.Equal(t, c.surges, pods.Surges, c)
	}
	assert.Nil(t, PodsOf(parse(t, validService)))
}

func TestReferences(t *testing.T) {
	assert.ElementsMatch(t, []Reference{
		{Kind: "ServiceAccount", Name: "web"}, {Kind: "Secret", Name: "registry", ForPulls: true}, {Kind: "ConfigMap", Name: "config"},
		{Kind: "Secret", Name: "login"}, {Kind: "Secret", Name: "login", Key: "user"}, {Kind: "Secret", Name: "cert"}, {Kind: "Secret", Name: "cert", Key: "crt"},
	}, PodsOf(parse(t, validPod)).References())
	optional := edit{old: "name: c,", new: "name: c, envFrom: [{secretRef: {name: login, optional: true}}],"}
	assert.Empty(t, PodsOf(optional.of(t, validDeployment)).References())
}

func TestLimitRanges(t *testing.T) {
	ranges := ReadLimitRanges([]map[string]any{parse(t, `spec: {limits: [
  {type: Container, min: {cpu: 100m}, default: {cpu: 1}, max: {cpu: 2}}, {type: PersistentVolumeClaim, max: {storage: 2Gi}}]}`)})
	for resources, want := range map[string]string{
		"{}":                     "^$",
		"{limits: {cpu: 2}}":     "^$",
		"{limits: {cpu: 3}}":     "maximum cpu usage per Container is 2",
		"{requests: {cpu: 50m}}": "minimum cpu usage per Container is 100m",
		"{requests: {cpu: 2}}":   "requests more cpu than the limit",
	} {
		pods := PodsOf(edit{old: "name: c,", new: "name: c, resources: " + resources + ","}.of(t, validJob))
		assert.Regexp(t, want, ranges.RefusePods(ranges.Defaulted(pods)), resources)
	}
	assert.Empty(t, ranges.RefuseClaim(parse(t, validClaim)))
	assert.Contains(t, ranges.RefuseClaim(edit{old: "2Gi", new: "3Gi"}.of(t, validClaim)), "maximum storage")
}

func TestAQuotaOnCPUOrMemoryMakesThemMandatory(t *testing.T) {
	quota := ReadQuota(parse(t, "status: {hard: {cpu: 1, limits.cpu: 1, requests.memory: 1Gi, requests.ephemeral-storage: 1Gi}}"))
	assert.Equal(t, []string{"requests.memory"}, quota.Unspecified(parse(t, validPod)))
}

func TestPodSecurity(t *testing.T) {
	for label, want := range map[string]string{"enforce: restricted": `violates PodSecurity "restricted:latest"`, "enforce: baseline": "^$", "warn: restricted": "^$"} {
		assert.Regexp(t, want, PodSecurity(34, parse(t, "metadata: {labels: {pod-security.kubernetes.io/"+label+"}}"), parse(t, validPod)), label)
	}
}

func TestVariablesThatCollide(t *testing.T) {
	withEnv := func(env string) map[string]any {
		return edit{old: "name: c,", new: "name: c, env: " + env + ","}.of(t, validDeployment)
	}
	assert.Len(t, EqualKeys(withEnv("[{name: A}, {name: A}]")), 1)
	assert.Empty(t, EqualKeys(withEnv("[{name: A}, {name: B}]")))
	assert.Equal(t, []Variable{{Container: "c", Name: "A"}}, VariablesSetTwice(withEnv(`[{name: A, value: a, valueFrom: {}}, {name: B, value: "", valueFrom: {}}]`)))
}
