package check_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

// findingCase wants each finding as "SEVERITY CODE", with "!" if it fails a run unasked. says is a pattern for
// their messages and fixes.
type findingCase struct {
	pt.Scenario
	want, says string
}

func docs(documents ...string) []string { return append([]string{}, documents...) }

func wording() check.Wording {
	return check.Wording{Secrets: &secrets.Set{}, Source: helm.Source{Chart: "./app"}}
}

func findings(t *testing.T, s pt.Scenario, wording check.Wording) []plan.Finding {
	t.Helper()
	result, err := s.Run(t)
	require.NoError(t, err)
	found, err := check.Run(t.Context(), result, wording)
	require.NoError(t, err)
	return found
}

func told(findings []plan.Finding) (codes, text string) {
	var all []string
	for _, finding := range findings {
		all = append(all, fmt.Sprint(finding.Severity, " ", finding.Code, map[bool]string{true: "!"}[finding.Fatal]))
		text += finding.Message + "\n" + finding.Fix + "\n"
	}
	return strings.Join(all, ", "), text
}

func judge(t *testing.T, cases map[string]findingCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			codes, text := told(findings(t, c.Scenario, wording()))
			assert.Equal(t, c.want, codes, text)
			assert.Regexp(t, "(?s)"+c.says, text)
		})
	}
}

func refuses(name, message string) map[string]error {
	return map[string]error{name: pt.Refusal(422, message)}
}

func TestBlockers(t *testing.T) {
	config, changed := docs(pt.ConfigMap), docs(pt.Edit(pt.ConfigMap, "blue", "red"))
	immutable, widget := refuses("config", "data: field is immutable"), pt.Edit(pt.Gadget, "adget", "izmo")
	others := pt.Annotated(pt.ConfigMap, "meta.helm.sh/release-name: old, meta.helm.sh/release-namespace: shop")
	fromField := pt.Edit(pt.Deployment, "value: a", "valueFrom: {fieldRef: {fieldPath: metadata.name}}")
	judge(t, map[string]findingCase{
		"nothing":                 {pt.Scenario{From: config, To: changed}, "", ""},
		"made by hand":            {pt.Scenario{To: config, Live: config}, "blocker not-owned!", "kubectl -n shop label configmap/config"},
		"taken over":              {pt.Scenario{To: config, Live: config, Flags: deploy.Flags{TakeOwnership: true}}, "", ""},
		"of another release":      {pt.Scenario{From: docs(), To: config, Live: docs(others)}, "blocker not-owned", "# Do NOT run `helm uninstall old`.*policy=keep"},
		"created first":           {pt.Scenario{To: config, Earlier: &pt.Scenario{To: config}, Unordered: true}, "blocker not-owned", "shop/first creates it"},
		"immutable":               {pt.Scenario{From: config, To: changed, Refusals: immutable}, "blocker immutable-field", "delete configmap/config"},
		"immutable, three-way":    {pt.Scenario{From: config, To: changed, Refusals: immutable, Checks: deploy.Checks{ThreeWay: true}}, "blocker immutable-field!", ""},
		"no rollback is fatal":    {pt.Scenario{Command: "rollback", From: config, To: changed, Refusals: immutable, Checks: deploy.Checks{ThreeWay: true}}, "blocker immutable-field", ""},
		"a variable set by hand":  {pt.Scenario{From: docs(fromField), To: docs(fromField), Live: docs(pt.Deployment)}, "blocker immutable-field, note restarts", "set env deployment.apps/web --containers=web -- A-"},
		"no namespace":            {pt.Scenario{Gone: docs("shop")}, "blocker rejected", "cannot store this record.*create namespace shop"},
		"a quota":                 {pt.Scenario{To: docs(pt.ConfigMap, pt.Edit(pt.ConfigMap, "config", "b")), Live: docs(pt.Quota("configmaps", "0", "0"))}, "blocker rejected", `"configmaps":"2"`},
		"a hook in its own way":   {pt.Scenario{To: docs(pt.Hook(pt.ConfigMap, "pre-install,post-install", "hook-failed"))}, "blocker rejected", "before-hook-creation"},
		"twice on an install":     {pt.Scenario{To: docs(pt.ConfigMap, pt.ConfigMap)}, "blocker duplicate", ""},
		"a stored kind is gone":   {pt.Scenario{From: docs(widget)}, "blocker stored-api-removed", "mapkubeapis"},
		"a rollback's kind is":    {pt.Scenario{Command: "rollback", From: docs(), To: docs(widget)}, "blocker stored-api-removed", "another revision"},
		"a CRD beside its object": {pt.Scenario{To: docs(pt.Edit(pt.Definition, "adget", "izmo"), widget)}, "blocker crd-order!", "same release"},
		"pending":                 {pt.Scenario{From: config, To: config, Status: "pending-install"}, "blocker release-state", "delete secrets/sh.helm.release.v1.r.v1"},
		"uninstalling":            {pt.Scenario{From: config, To: config, Status: "uninstalling"}, "blocker release-state", "helm uninstall r"},
		"replace, server-side":    {pt.Scenario{Helm: "v4.2.0", From: docs(), Flags: deploy.Flags{ForceReplace: true}}, "blocker release-state", "--server-side=false"},
		"rights are missing": {
			pt.Scenario{To: config, Denied: docs("create configmaps", "create secrets"), Checks: deploy.Checks{CheckPermissions: true}},
			"blocker forbidden", `create on secrets in shop; create on configmaps in shop.*"kind":"Role".*--user=deployer`,
		},
		"rights are there": {pt.Scenario{To: config, Checks: deploy.Checks{CheckPermissions: true}}, "", ""},
		"a larger claim template": {
			pt.Scenario{
				From: docs(pt.StatefulSet), To: docs(pt.Edit(pt.StatefulSet, "1Gi", "2Gi")), Live: docs(pt.Edit(pt.Claim, "name: data", "name: data-db-0")),
				Refusals: refuses("db", "updates to statefulset spec are forbidden"),
			},
			"blocker immutable-field", `volumeClaimTemplates\[0\].spec.resources.requests.storage.*--cascade=orphan.*patch persistentvolumeclaim/data-db-0 .*2Gi`,
		},
	})
}

func TestDataLoss(t *testing.T) {
	claims := docs(pt.Edit(pt.Claim, "name: data", "name: data-db-0"), pt.Edit(pt.Claim, "name: data", "name: data-db-1"), pt.Edit(pt.Claim, "name: data", "name: data-db-x-0"))
	set, smaller := docs(pt.StatefulSet), pt.Edit(pt.StatefulSet, "replicas: 2", "replicas: 1")
	hook := docs(pt.Hook(pt.Claim, "pre-install,pre-upgrade"))
	judge(t, map[string]findingCase{
		"a claim":               {pt.Scenario{From: docs(pt.Claim)}, "warning data-loss", "annotate.*keep"},
		"that is gone already":  {pt.Scenario{From: docs(pt.Claim), Gone: docs("data")}, "", ""},
		"on an uninstall":       {pt.Scenario{Command: "uninstall", From: docs(pt.Claim)}, "warning data-loss", "first upgrade"},
		"a CRD with objects":    {pt.Scenario{From: docs(pt.Definition), Live: docs(pt.Gadget)}, "warning data-loss", "every object"},
		"a CRD with none":       {pt.Scenario{From: docs(pt.Definition)}, "", ""},
		"a hook is made anew":   {pt.Scenario{From: hook, To: hook, Plain: true}, "warning data-loss", "is a hook"},
		"a hook's first run":    {pt.Scenario{To: hook}, "", ""},
		"a set is deleted":      {pt.Scenario{From: set, Live: claims}, "warning data-loss", ": data-db-0, data-db-1\\.\n.*Retain"},
		"a set has no claims":   {pt.Scenario{From: set}, "", ""},
		"its claims are unread": {pt.Scenario{From: set, Denied: docs("list persistentvolumeclaims")}, "warning data-loss", "data-db-1"},
		"a set shrinks":         {pt.Scenario{From: set, To: docs(smaller), Live: claims}, "warning data-loss", ": data-db-1\\."},
		"and retains":           {pt.Scenario{From: set, To: docs(pt.Edit(smaller, "whenScaled: Delete", "whenScaled: Retain")), Live: claims}, "", ""},
		"a set grows":           {pt.Scenario{From: docs(smaller), To: set, Live: claims}, "", ""},
		"terminating": {
			pt.Scenario{From: docs(pt.Claim), To: docs(pt.Claim), Live: docs(pt.Edit(pt.Claim, "name: data", "name: data, deletionTimestamp: '2026-01-01T00:00:00Z'"))},
			"warning data-loss", "being deleted already",
		},
	})
}

func TestWarningsAndNotes(t *testing.T) {
	config := docs(pt.ConfigMap)
	const port = `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{name: a, port: 80}]}}`
	const secret = `{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {a: one, b: two}}`
	wider, stamped := pt.Edit(pt.Definition, "integer}", "integer}, more: {type: string}"), func(definition, version string) []string {
		return docs(pt.Annotated(definition, "example.com/version: "+version))
	}
	also := func(version string) string {
		return pt.Edit(pt.Definition, "versions: [", "versions: [{name: "+version+"}, ")
	}
	applier := docs(pt.Edit(pt.Role, "kind: Role", "kind: ClusterRole", "delete", "patch"), pt.Edit(pt.Binding, "kind: Role", "kind: ClusterRole", "name: job", "name: job, namespace: shop"))
	judge(t, map[string]findingCase{
		"kept":                       {pt.Scenario{From: docs(pt.Annotated(pt.ConfigMap, "helm.sh/resource-policy: keep"))}, "warning orphan", ""},
		"renamed":                    {pt.Scenario{From: docs(pt.Deployment), To: docs(pt.Edit(pt.Deployment, "{name: web}", "{name: site}"))}, "warning renamed", "shop/site"},
		"owned elsewhere":            {pt.Scenario{From: config, Live: docs(pt.Annotated(pt.ConfigMap, "meta.helm.sh/release-name: other"))}, "warning owned-elsewhere", ""},
		"twice on an upgrade":        {pt.Scenario{From: config, To: docs(pt.ConfigMap, pt.ConfigMap)}, "warning duplicate", ""},
		"stringData":                 {pt.Scenario{From: docs(secret), To: docs(pt.Edit(secret, ", b: two", "")), Plain: true}, "warning not-applied", "drops b"},
		"one merge key":              {pt.Scenario{From: docs(port), To: docs(pt.Edit(port, "80}", "80}, {name: b, port: 80, protocol: UDP}")), Plain: true}, "warning not-applied", "spec.ports"},
		"drift stays":                {pt.Scenario{From: docs(pt.Gadget), To: docs(pt.Gadget), Live: docs(pt.Edit(pt.Gadget, "5", "6"))}, "warning not-applied", "spec.size"},
		"an unknown field":           {pt.Scenario{To: config, Warnings: map[string][]string{"config": {`unknown field "a"`}}}, "warning not-applied", ""},
		"the server warns":           {pt.Scenario{To: config, Warnings: map[string][]string{"config": {"it is deprecated"}}}, "warning api-warning", "deprecated"},
		"an unknown kind":            {pt.Scenario{To: docs(pt.Edit(pt.Gadget, "adget", "izmo")), Checks: deploy.Checks{DisableValidation: true}}, "warning unknown-kind", ""},
		"a CRD narrows":              {pt.Scenario{From: docs(pt.Definition), To: docs(pt.Edit(pt.Definition, "integer}", "integer, maximum: 1}"), pt.Gadget)}, "warning crd-breaking, warning schema", "spec.size"},
		"a pending kind":             {pt.Scenario{CRDs: docs(pt.Edit(pt.Definition, "adget", "izmo")), To: docs(pt.Edit(pt.Gadget, "adget", "izmo"))}, "note crd-pending", ""},
		"crds agree":                 {pt.Scenario{From: docs(), CRDs: docs(pt.Definition), Live: docs(pt.Definition)}, "", ""},
		"crds are newer":             {pt.Scenario{From: docs(), CRDs: docs(wider), Live: docs(pt.Definition)}, "warning crd-not-upgraded", "helm show crds ./app \\| kubectl apply"},
		"crds are older":             {pt.Scenario{From: docs(), CRDs: docs(pt.Definition), Live: docs(wider)}, "warning crd-not-upgraded", "# Do not apply"},
		"crds lack a higher version": {pt.Scenario{From: docs(), CRDs: docs(wider), Live: docs(also("v2"))}, "warning crd-not-upgraded", "# Do not apply"},
		"crds drop a lower version":  {pt.Scenario{From: docs(), CRDs: docs(pt.Definition), Live: docs(also("v1beta1"))}, "warning crd-not-upgraded", "kubectl apply"},
		"an older stamp is no sign":  {pt.Scenario{From: docs(), CRDs: stamped(wider, "v0.9.0"), Live: stamped(pt.Definition, "v0.10.0")}, "warning crd-not-upgraded", "kubectl apply"},
		"and no difference":          {pt.Scenario{From: docs(), CRDs: stamped(pt.Definition, "v0.9.0"), Live: stamped(pt.Definition, "v0.10.0")}, "", ""},
		"a Job applies crds":         {pt.Scenario{From: docs(), To: docs(pt.Hook(pt.Job, "pre-upgrade")), CRDs: docs(wider), Live: append(applier, pt.Definition, `{apiVersion: v1, kind: ServiceAccount, metadata: {name: job}}`)}, "note crd-not-upgraded", "Job shop/job"},
		"a failed target":            {pt.Scenario{Command: "rollback", From: docs(), Status: "failed"}, "warning release-state", "status is failed"},
		"a new image":                {pt.Scenario{From: docs(pt.Deployment), To: docs(pt.Edit(pt.Deployment, "web:1", "web:2"))}, "note restarts", "image"},
		"a reader":                   {pt.Scenario{To: config, Denied: docs("create configmaps")}, "", ""},
		"no right to read":           {pt.Scenario{To: config, Denied: docs("get configmaps")}, "note not-checked", "may not read"},
		"helmfile's namespace":       {pt.Scenario{Gone: docs("shop"), Flags: deploy.Flags{AllowUnreleased: true}}, "note not-checked", "--create-namespace"},
	})
}

func TestFindingsAboutTheChart(t *testing.T) {
	type values = map[string]any
	edit := func(from, to *side.Side) {
		from.Values, from.Defaults.Values = values{"image": values{"tag": "2"}, "size": 3}, values{"image": values{"tag": "1"}}
		to.Values, to.Defaults.Values = values{"image": values{"tag": "2"}}, values{"image": values{"version": "1"}}
		to.Unstable, to.EmptyCRDFiles, to.BytesOverLimit = []int{0}, docs("crds/a.yaml"), 1
	}
	s := pt.Scenario{From: docs(), To: docs(pt.ConfigMap), EditSides: edit}
	codes, text := told(findings(t, s, wording()))
	assert.Equal(t, "blocker release-too-large, blocker rejected, warning unstable-render, warning values-dropped, warning value-obsolete", codes)
	assert.Regexp(t, `(?s)defaults: size\..*You set image.tag\.`, text)

	s.EditSides = func(from, to *side.Side) {
		edit(from, to)
		to.ResetsValues, to.Defaults = true, from.Defaults
	}
	codes, _ = told(findings(t, s, wording()))
	assert.NotContains(t, codes, "value")
}

func TestMessagesKeepSecrets(t *testing.T) {
	s, in := pt.Scenario{To: docs(pt.ConfigMap), Refusals: refuses("config", `a: Invalid value: "masked": no; b holds the-canary`)}, wording()
	in.Secrets.Add("the-canary")
	in.HideValues, in.KubeContext = true, "prod"
	_, text := told(findings(t, s, in))
	assert.Contains(t, text, "a: Invalid value: no")
	assert.NotContains(t, text, "canary")
}

func TestDrifts(t *testing.T) {
	object, colour := pt.Side(t, pt.ConfigMap).Objects[0], fieldpath.Path{}.Key("colour")
	for want, drift := range map[string]simulate.Drift{
		"It was deleted": {},
		"colour: changed by kubectl; the next upgrade undoes it": {Fields: []simulate.DriftedField{{Path: colour, Managers: docs("kubectl"), Undone: true}}},
		"an unknown manager; the next upgrade leaves it":         {Fields: []simulate.DriftedField{{Path: colour}}},
		"the next upgrade fails with a conflict, and undoes it":  {Fields: []simulate.DriftedField{{Path: colour}}, Conflict: true},
	} {
		drift.Object = object
		assert.Contains(t, check.Drifts([]simulate.Drift{drift})[0].Message, want)
	}
}
