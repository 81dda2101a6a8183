package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestImports enforces the table in ARCHITECTURE.md.
func TestImports(t *testing.T) {
	const module, helmSDK, clientGo = "github.com/helm-diff2/helm-diff2/", "helm.sh/helm/", "k8s.io/client-go"
	output, err := exec.Command("go", "list", "-f", `{{.ImportPath}}|{{join .Imports " "}}|{{join .Deps " "}}`, "./...").Output()
	require.NoError(t, err)
	never := map[string][]string{
		"exitcode": {module}, "manifest": {helmSDK, clientGo}, "diff": {helmSDK, clientGo}, "plan": {helmSDK, clientGo},
		"internal/report": {helmSDK, clientGo}, "internal/cluster": {helmSDK}, "internal/crd": {helmSDK}, "internal/merge": {helmSDK},
		"internal/check": {helmSDK}, "internal/helm": {module + "diff", helmSDK}, "internal/helm/store": {module + "diff", helmSDK},
		"internal/helm/v3": {module + "diff"}, "internal/helm/v4": {module + "diff"},
		"internal/planner": {module + "internal/report"},
		"internal/source":  {module + "internal/report"}, "internal/source/list": {module + "internal/report"},
		"internal/source/helmfile": {module + "internal/report"},
		"internal/side":            {helmSDK, module + "internal/check", module + "internal/report"},
		"internal/predict":         {helmSDK, module + "internal/check", module + "internal/report"},
		"internal/compare":         {helmSDK, module + "internal/check", module + "internal/report"},
		"internal/source/gitops":   {module + "internal/report"}, "internal/source/flux": {module + "internal/report"},
		"internal/source/argocd": {module + "internal/report"},
		"internal/deployer":      {helmSDK, clientGo}, "internal/checkout": {helmSDK, clientGo},
		"internal/why": {helmSDK}, "internal/valuereads": {helmSDK}, "internal/expect": {helmSDK, module + "internal/report"},
		"internal/gate": {helmSDK, clientGo}, "internal/suggest": {helmSDK, clientGo}, "internal/forge": {helmSDK, clientGo},
		"internal/admission": {helmSDK}, "internal/digest": {helmSDK, clientGo},
	}
	for line := range strings.Lines(string(output)) {
		columns := strings.Split(line, "|")
		name := strings.TrimPrefix(columns[0], module)
		for _, forbidden := range never[name] {
			assert.False(t, strings.Contains(" "+columns[2], " "+forbidden), "%s depends on %s", name, forbidden)
		}
		if name != "internal/helm/v3" && name != "internal/helm/v4" {
			assert.NotContains(t, columns[1], helmSDK, name)
		}
		delete(never, name)
	}
	assert.Empty(t, never, "these packages are gone")
}
