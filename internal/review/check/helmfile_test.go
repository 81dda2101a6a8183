package check_test

import (
	"testing"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	byhelm "github.com/helm-diff2/helm-diff2/internal/deploy/helm"
	"github.com/helm-diff2/helm-diff2/internal/deploy/helmfile"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func TestHelmfileSync(t *testing.T) {
	by := func(settings helmfile.Settings, s pt.Scenario, edits ...func(*pt.Scenario)) pt.Scenario {
		s.Deployer = settings.Around(byhelm.CommandLine{})
		for _, edit := range edits {
			edit(&s)
		}
		return s
	}
	offline, plain := func(s *pt.Scenario) { s.Offline = true }, func(s *pt.Scenario) { s.Plain = true }
	helm4, pending := func(s *pt.Scenario) { s.Helm = "v4.2.0" }, func(s *pt.Scenario) { s.Status = "pending-upgrade" }
	refused := func(message string) func(*pt.Scenario) {
		return func(s *pt.Scenario) { s.Refusals = map[string]error{"db": pt.Refusal(422, message)} }
	}
	reinstalls, presync := helmfile.Settings{ReinstallIfForbidden: true}, helmfile.Settings{FirstHook: plan.Object{Kind: "presync", Name: "sh"}}
	recreates, forces := helmfile.Settings{RecreatePods: true}, helmfile.Settings{NeedHelm4: []string{"forceConflicts"}}
	claim := pt.Edit(pt.Claim, "storageClassName", "accessModes: [ReadWriteOnce], storageClassName")
	beside := func(document string) pt.Scenario {
		return pt.Scenario{From: docs(document, database), To: docs(document, pt.Edit(database, "serviceName: db", "serviceName: other"))}
	}
	const class = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: a, volumeBindingMode: Immediate}`
	const lost = "warning immutable-field, warning data-loss, note restarts"
	config := pt.Scenario{From: docs(pt.ConfigMap), To: docs(pt.ConfigMap)}
	novel := docs(pt.Edit(pt.Gadget, "example.com", "novel.example.com"))
	skipped := pt.Scenario{Flags: deploy.Flags{SkipCRDs: true}, CRDs: docs(pt.Edit(pt.Definition, "example.com", "novel.example.com")), To: novel}
	gone := pt.Scenario{Command: "uninstall", From: docs(pt.StatefulSet), Offline: true}
	judge(t, map[string]findingCase{
		"a reinstall":             {by(reinstalls, beside(claim), refused("spec: Forbidden: updates to statefulset spec")), lost, "installs it anew.*helmfile deletes it"},
		"by the manifests":        {by(reinstalls, beside(claim), plain), lost, "serviceName"},
		"with no cluster":         {by(reinstalls, beside(claim), offline), lost, ""},
		"spares what is kept":     {by(reinstalls, beside(pt.Annotated(claim, "helm.sh/resource-policy: keep")), plain), "warning immutable-field, note restarts", ""},
		"only if it is asked for": {by(helmfile.Settings{}, beside(claim), plain), "blocker immutable-field", ""},
		"not for other words":     {by(reinstalls, beside(claim), refused("spec.serviceName: field is immutable")), "blocker immutable-field", ""},
		"nor if Helm won't start": {by(reinstalls, beside(claim), refused("Forbidden: updates to statefulset spec"), pending), "blocker release-state, blocker immutable-field", ""},
		"nor for a valid update":  {by(reinstalls, pt.Scenario{From: docs(claim, database), To: docs(claim, database)}), "", ""},
		"a class's provisioner":   {by(reinstalls, edited(class, "provisioner: a", "provisioner: b"), offline), "warning immutable-field", ""},
		"but not its mode":        {by(reinstalls, edited(class, "Immediate", "WaitForFirstConsumer"), offline), "blocker immutable-field", ""},

		"presync may delete":     {by(presync, beside(claim), plain), "warning immutable-field", "only if the hook presync sh"},
		"or label":               {by(presync, pt.Scenario{From: docs(), To: config.To, Live: config.To}), "warning not-owned", "presync"},
		"or bring a CRD":         {by(presync, pt.Scenario{From: docs(), To: novel}), "warning unknown-kind", ""},
		"also one of crds/":      {by(presync, skipped), "warning crd-order", ""},
		"but mends no manifest":  {by(presync, edited(pt.ConfigMap, "colour", "'a b'"), plain), "blocker rejected", ""},
		"an uninstall cascades":  {by(helmfile.Settings{}, gone), "warning data-loss", ""},
		"unless it is to orphan": {by(helmfile.Settings{Cascade: "orphan"}, gone), "", ""},
		"recreatePods":           {by(recreates, config), "note restarts", ""},
		"has none to recreate":   {by(recreates, pt.Scenario{To: config.To}), "", ""},
		"is not for Helm 4":      {by(recreates, config, helm4), "blocker release-state", "recreatePods under Helm v4"},
		"forceConflicts is":      {by(forces, config, helm4), "", ""},
		"and is not for Helm 3":  {by(forces, config), "blocker release-state", "forceConflicts"},
	})
}
