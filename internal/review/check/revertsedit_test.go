package check_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/deploy/argocd"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// writtenBy gives a document managedFields: manager, fields, manager, fields.
func writtenBy(document string, pairs ...string) string {
	var entries []string
	for i := 0; i < len(pairs); i += 2 {
		entries = append(entries, "{manager: "+pairs[i]+", operation: Update, fieldsType: FieldsV1, fieldsV1: {"+pairs[i+1]+"}}")
	}
	return strings.Replace(document, "metadata: {", "metadata: {managedFields: ["+strings.Join(entries, ", ")+"], ", 1)
}

func TestRevertsEdit(t *testing.T) {
	const (
		colour      = `"f:data": {"f:colour": {}}`
		marks       = `"f:metadata": {"f:annotations": {"f:meta.helm.sh/release-name": {}}}`
		lastApplied = `"f:metadata": {"f:annotations": {"f:kubectl.kubernetes.io/last-applied-configuration": {}}}`
		replicas    = `"f:spec": {"f:replicas": {}}`
	)
	blue, red, green := pt.ConfigMap, pt.Edit(pt.ConfigMap, "blue", "red"), pt.Edit(pt.ConfigMap, "blue", "green")
	upgrade := func(from, to, live string, owners ...string) pt.Scenario {
		return pt.Scenario{From: docs(from), To: docs(to), Live: docs(writtenBy(pt.OfRelease(live), owners...))}
	}
	scaled := func(count string) string {
		return pt.Edit(pt.Deployment, "spec: {template", "spec: {replicas: "+count+", template")
	}
	synced := func(live string, owners ...string) pt.Scenario {
		return pt.Scenario{Deployer: argocd.Application{Name: "r"}, From: docs(red), To: docs(blue), Live: docs(writtenBy(live, owners...))}
	}
	applied := pt.Annotated(red, `kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"config"},"data":{"colour":"red"}}'`)
	added := pt.Edit(blue, "blue", "blue, size: big")
	replaced, plain, refused := upgrade(blue, blue, added, "lens", `"f:data": {"f:size": {}}`), upgrade(blue, blue, red, "lens", colour), upgrade(blue, blue, red, "lens", colour)
	replaced.Flags.ForceReplace, plain.Plain, refused.Refusals = true, true, refuses("config", "data: field is immutable")
	adopted := pt.Scenario{To: docs(blue), Live: docs(writtenBy(red, "kubectl-create", colour)), Flags: deploy.Flags{TakeOwnership: true}}

	for name, c := range map[string]struct {
		pt.Scenario
		says string
	}{
		"a value is set back":            {upgrade(blue, blue, red, "helm", `"f:data": {}`, "kubectl-edit", colour), `^Helm .*: kubectl-edit set data.colour\. No manifest changes`},
		"the chart has a third":          {upgrade(blue, green, red, "kubectl-edit", colour), `set data.colour\.$`},
		"the chart follows":              {upgrade(blue, red, red, "kubectl-edit", colour), ""},
		"only the chart changes it":      {upgrade(blue, red, blue, "kubectl-edit", colour), ""},
		"an addition stays":              {upgrade(blue, blue, added, "lens", `"f:data": {"f:size": {}}`), ""},
		"but not under --force":          {replaced, "lens set data.size"},
		"a key was taken out":            {upgrade(added, added, blue, "helm", colour), "someone took out data.size"},
		"a key is new":                   {upgrade(blue, added, blue, "lens", colour), ""},
		"a webhook changed Helm's write": {upgrade(blue, green, red, "helm", colour), ""},
		"Helm has another name":          {upgrade(blue, green, red, "terraform", colour+", "+marks), ""},
		"that name has changed":          {upgrade(blue, green, red, "terraform-provider-helm_v3.1.2", colour, "helm", marks), ""},
		"it was marked by hand":          {upgrade(blue, green, red, "kubectl-edit", colour+", "+marks), "kubectl-edit set"},
		"nothing live is read":           {plain, ""},
		"the write fails":                {refused, ""},
		"it is adopted":                  {adopted, ""},
		"it was deleted":                 {pt.Scenario{From: docs(blue), To: docs(blue), Gone: docs("config")}, "Helm creates it again"},
		"its install has failed":         {pt.Scenario{From: docs(blue), To: docs(blue), Gone: docs("config"), Status: "failed"}, ""},
		"a Job was cleared away":         {pt.Scenario{From: docs(pt.Job), To: docs(pt.Job), Gone: docs("job")}, ""},
		"it was scaled to zero":          {upgrade(scaled("2"), scaled("2"), scaled("0"), "kubectl", replicas), "kubectl set spec.replicas"},
		"replicas-reset tells of a fall": {upgrade(scaled("2"), scaled("2"), scaled("9"), "kubectl", replicas), ""},
		"unless the chart asks for one":  {upgrade(scaled("3"), scaled("2"), scaled("9"), "kubectl", replicas), "kubectl set spec.replicas"},
		"with no record":                 {synced(red, "kubectl-edit", colour), `^Argo CD .*: kubectl-edit set data.colour\.$`},
		"the repository changes it":      {synced(red, "argocd-controller", colour), ""},
		"it was taken over unchanged":    {synced(applied, "kubectl-create", colour, "argocd-controller", lastApplied), ""},
		"it was applied by hand":         {synced(applied, "kubectl-client-side-apply", colour+", "+lastApplied), "kubectl-client-side-apply set"},
	} {
		t.Run(name, func(t *testing.T) {
			var messages []string
			for _, finding := range findings(t, c.Scenario, wording()) {
				if finding.Code == plan.RevertsEdit {
					messages = append(messages, finding.Message)
				}
			}
			if c.says == "" {
				assert.Empty(t, messages)
			} else {
				assert.Regexp(t, c.says, strings.Join(messages, "\n"))
			}
		})
	}
}
