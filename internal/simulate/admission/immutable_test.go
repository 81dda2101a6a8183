package admission

import (
	"testing"

	"github.com/stretchr/testify/assert"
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
