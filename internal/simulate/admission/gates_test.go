package admission

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNewerFieldsAreFoundWhereverPodsAre(t *testing.T) {
	profile := edit{old: "name: c,", new: "name: c, securityContext: {appArmorProfile: {type: Unconfined}},"}
	for object, at := range map[string]string{validDeployment: "spec.template.spec", validCronJob: "spec.jobTemplate.spec.template.spec"} {
		assert.Equal(t, []string{`unknown field "` + at + `.containers[0].securityContext.appArmorProfile"`}, NewerFields(29, profile.of(t, object)))
		assert.Empty(t, NewerFields(30, profile.of(t, object)))
	}
	for _, object := range []string{validPod, validClaim, validStatefulSet, validJob} {
		assert.Empty(t, NewerFields(20, parse(t, object)))
	}
}

func TestAGatedFieldIsNoChangeOnceItWasDropped(t *testing.T) {
	live, gated := parse(t, validJob), edit{old: "Never,", new: "Never, hostnameOverride: x,"}.of(t, validJob)
	assert.Equal(t, live, Write{Kubernetes: 34, Stored: gated, Before: live, After: gated}.WithoutDroppedFields())
	assert.Equal(t, live, Write{Kubernetes: 33, Stored: live, Before: live, After: gated}.WithoutDroppedFields())
	assert.Equal(t, gated, Write{Kubernetes: 34, Stored: live, Before: live, After: gated}.WithoutDroppedFields(), "the gate may be on")
	assert.Equal(t, gated, Write{Kubernetes: 34, Stored: gated, Before: gated, After: gated}.WithoutDroppedFields(), "it is on")
}
