package check_test

import (
	"testing"

	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
)

func TestItemAddedToACustomResource(t *testing.T) {
	gadget := func(spec string) []string { return docs(pt.Edit(pt.Gadget, "size: 5", spec)) }
	two, three := gadget("parts: [a, b]"), gadget("parts: [a, b, c]")
	judge(t, map[string]findingCase{
		"it stays":                 {pt.Scenario{From: two, To: two, Live: three}, "warning not-applied", `spec.parts\[2\]`},
		"the patch has the list":   {pt.Scenario{From: two, To: gadget("parts: [a]"), Live: three}, "", ""},
		"the chart lacks the list": {pt.Scenario{From: two, To: two, Live: gadget("parts: [a, b], more: [c]")}, "", ""},
	})
}

func TestAKeptAccountRestartsNothing(t *testing.T) {
	named := docs(pt.Edit(pt.Deployment, "{containers", "{serviceAccountName: runner, containers"))
	judge(t, map[string]findingCase{
		"it leaves":     {pt.Scenario{From: named, To: docs(pt.Deployment), Plain: true}, "warning not-applied", ""},
		"it is another": {pt.Scenario{From: named, To: docs(pt.Edit(named[0], "runner", "other")), Plain: true}, "note restarts", "serviceAccountName"},
	})
}
