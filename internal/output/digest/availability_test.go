package digest

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-diff2/helm-diff2/plan"
)

func TestAvailability(t *testing.T) {
	named := func(name string) plan.Object { return plan.Object{Name: name} }
	finding := func(code plan.Code, severity plan.Severity, name string) plan.Finding {
		return plan.Finding{Code: code, Severity: severity, Object: new(named(name))}
	}
	release := plan.Release{
		Rollouts: []plan.Rollout{
			{Object: named("rolls"), Pods: plan.NoGap}, {Object: named("stops"), Pods: plan.Gap}, {Object: named("hangs"), Pods: plan.Stuck},
			{Object: named("held"), Pods: plan.Held},
		},
		Findings: []plan.Finding{
			finding(plan.NoEndpoints, plan.Warning, "dark"), finding(plan.Downtime, plan.Warning, "dim"), finding(plan.Downtime, plan.Note, "of-stops"),
			finding(plan.RolloutStuck, plan.Warning, "hangs"), finding(plan.StaleConfig, plan.Warning, "held"), finding(plan.StaleConfig, plan.Warning, "stale"),
			finding(plan.Restarts, plan.Note, "rolls"), finding(plan.Restarts, plan.Note, "untold"),
		},
	}
	assert.Equal(t, Availability{
		Down: []plan.Object{named("dark")}, Interrupted: []plan.Object{named("stops"), named("dim")}, Stuck: []plan.Object{named("hangs")},
		NoGap: []plan.Object{named("rolls")}, Waiting: []plan.Object{named("held"), named("stale")},
	}, availability(release))
	assert.Equal(t, []plan.Object{named("untold")}, untoldRestarts(release))
}

func TestSettings(t *testing.T) {
	web, service := plan.Object{APIVersion: "apps/v1", Kind: "Deployment"}, plan.Object{APIVersion: "v1", Kind: "Service"}
	spec := func(key string, value any) map[string]any { return map[string]any{"spec": map[string]any{key: value}} }
	assert.Equal(t, []Setting{
		{SettingChange{"replicas", "2", ""}, []plan.Object{web}}, {SettingChange{"type", "ClusterIP", "NodePort"}, []plan.Object{service}},
	}, settings([]Change{
		{Change: plan.Change{Object: web, Before: spec("replicas", int64(2)), After: spec("paused", true)}},
		{Change: plan.Change{Object: service, Before: spec("type", "ClusterIP"), After: spec("type", "NodePort")}},
		{Change: plan.Change{Object: web, Before: spec("type", "a"), After: spec("type", "b")}},
		{Change: plan.Change{Object: web, After: spec("replicas", int64(2))}},
	}))
}
