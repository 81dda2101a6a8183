package check_test

import (
	"testing"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
)

func TestHookNotRun(t *testing.T) {
	changes := func(events string) pt.Scenario {
		hook := pt.Hook(pt.ConfigMap, events)
		return pt.Scenario{From: docs(hook), To: docs(pt.Edit(hook, "blue", "red"))}
	}
	hook, leftOut := docs(pt.Hook(pt.ConfigMap, "post-install")), changes("post-install")
	leftOut.Flags = deploy.Flags{NoHooks: true}
	judge(t, map[string]findingCase{
		"it changes":             {changes("post-install"), "warning not-applied", "post-install only.*add post-upgrade"},
		"it is new":              {pt.Scenario{From: docs(), To: hook}, "warning not-applied", "not created"},
		"a Job runs once":        {pt.Scenario{From: docs(), To: docs(pt.Hook(pt.Job, "pre-install"))}, "note not-applied", "add pre-upgrade"},
		"the install has failed": {pt.Scenario{From: hook, To: hook, Status: "failed"}, "warning not-applied", "install has failed"},
		"it is the same":         {pt.Scenario{From: hook, To: hook}, "", ""},
		"this is the install":    {pt.Scenario{To: hook}, "", ""},
		"it runs":                {changes("pre-install,pre-upgrade"), "", ""},
		"its turn is to come":    {changes("pre-delete"), "", ""},
		"no hook runs":           {leftOut, "", ""},
	})
}
