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
		"internal/output/report": {helmSDK, clientGo}, "internal/simulate/cluster": {helmSDK}, "internal/simulate/crd": {helmSDK}, "internal/simulate/merge": {helmSDK},
		"internal/review/check": {helmSDK}, "internal/render/helm": {module + "diff", helmSDK}, "internal/render/helm/store": {module + "diff", helmSDK},
		"internal/render/helm/v3": {module + "diff"}, "internal/render/helm/v4": {module + "diff"},
		"internal/run":    {module + "internal/output/report"},
		"internal/source": {module + "internal/output/report"}, "internal/source/list": {module + "internal/output/report"},
		"internal/source/helmfile": {module + "internal/output/report"},
		"internal/render/side":     {helmSDK, module + "internal/review/check", module + "internal/output/report"},
		"internal/simulate":        {helmSDK, module + "internal/review/check", module + "internal/output/report"},
		"internal/review/compare":  {helmSDK, module + "internal/review/check", module + "internal/output/report"},
		"internal/source/gitops":   {module + "internal/output/report"}, "internal/source/flux": {module + "internal/output/report"},
		"internal/source/argocd": {module + "internal/output/report"},
		"internal/deploy":        {helmSDK, clientGo}, "internal/repo/checkout": {helmSDK, clientGo},
		"internal/review/why": {helmSDK}, "internal/render/valuereads": {helmSDK}, "internal/review/expect": {helmSDK, module + "internal/output/report"},
		"internal/review/gate": {helmSDK, clientGo}, "internal/support/suggest": {helmSDK, clientGo}, "internal/output/forge": {helmSDK, clientGo},
		"internal/simulate/admission": {helmSDK}, "internal/output/digest": {helmSDK, clientGo},
	}
	for line := range strings.Lines(string(output)) {
		columns := strings.Split(line, "|")
		name := strings.TrimPrefix(columns[0], module)
		for _, forbidden := range never[name] {
			assert.False(t, strings.Contains(" "+columns[2], " "+forbidden), "%s depends on %s", name, forbidden)
		}
		if name != "internal/render/helm/v3" && name != "internal/render/helm/v4" {
			assert.NotContains(t, columns[1], helmSDK, name)
		}
		delete(never, name)
	}
	assert.Empty(t, never, "these packages are gone")
}
