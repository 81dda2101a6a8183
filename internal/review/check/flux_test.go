package check_test

import (
	"testing"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/deploy/flux"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
	"github.com/helm-diff2/helm-diff2/manifest"
)

func TestKustomizations(t *testing.T) {
	offline := func(s pt.Scenario, k flux.Kustomization) pt.Scenario {
		k.HasTargetNamespace = true
		s.Deployer, s.Offline = k, true
		return s
	}
	claim := pt.Edit(pt.Claim, "storageClassName", "accessModes: [ReadWriteOnce], storageClassName")
	interim := func(has bool) *flux.Interim {
		return &flux.Interim{Prune: true, Force: true, Has: func(*manifest.Object) bool { return has }}
	}
	leaves, invalid := pt.Scenario{From: docs(claim), To: docs()}, edited(claim, "ReadWriteOnce", "ReadWriteOne")
	marked := pt.Scenario{From: docs(pt.Annotated(claim, flux.MarkPrefix+"prune: disabled")), To: docs()}
	judge(t, map[string]findingCase{
		"the old spec prunes":   {offline(leaves, flux.Kustomization{Interim: interim(false)}), "warning not-applied, warning data-loss", "These race.*two commits"},
		"but for what is kept":  {offline(marked, flux.Kustomization{Interim: interim(false)}), "warning orphan", ""},
		"and what it still has": {offline(leaves, flux.Kustomization{Interim: interim(true)}), "warning orphan", ""},
		"the old spec forces":   {offline(edited(claim, "fast", "slow"), flux.Kustomization{Interim: interim(true)}), "warning not-applied, warning data-loss", "hangs on a race"},
		"an invalid update":     {offline(invalid, flux.Kustomization{}), "blocker rejected", ""},
		"which is forced":       {offline(invalid, flux.Kustomization{Force: true}), "blocker rejected, warning data-loss", "fails to make it anew"},
		"suspended too late":    {offline(edited(pt.ConfigMap, "blue", "red"), flux.Kustomization{SuspendedLate: true}), "warning not-applied", "two commits"},
		"with nothing to race":  {offline(edited(pt.ConfigMap), flux.Kustomization{SuspendedLate: true}), "", ""},
	})
}

func TestFluxsServiceAccount(t *testing.T) {
	const (
		role    = "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: all}, rules: [{apiGroups: ['*'], resources: ['*'], verbs: ['*']}]}"
		binding = "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: all}, roleRef: {kind: Role, name: all}, subjects: [{kind: ServiceAccount, name: tenant}]}"
	)
	asTenant := func(live []string, coming ...string) pt.Scenario {
		account := &deploy.Account{Namespace: "shop", Name: "tenant", Coming: pt.Side(t, coming...).Objects}
		k := flux.Kustomization{HasTargetNamespace: true, Circumstances: flux.Circumstances{Account: account}}
		return pt.Scenario{Deployer: k, To: docs(pt.ConfigMap), Live: live}
	}
	judge(t, map[string]findingCase{
		"it has no rights":       {asTenant(nil), "blocker forbidden", "service account shop/tenant lacks: create, get, patch on configmaps"},
		"it has them":            {asTenant(docs(role, binding)), "", ""},
		"the commit brings them": {asTenant(docs(role), binding), "", ""},
	})
}

func TestAFailedUpgradeThatFluxUninstalls(t *testing.T) {
	claim := pt.Edit(pt.Claim, "storageClassName", "accessModes: [ReadWriteOnce], storageClassName")
	upgrade := func(to string) pt.Scenario {
		release := flux.HelmRelease{UninstallsOnFailure: true, FollowsRevision: true}
		return pt.Scenario{Deployer: release, Base: release, Offline: true, From: docs(claim, migration), To: docs(claim, to)}
	}
	judge(t, map[string]findingCase{
		"it fails":  {upgrade(pt.Edit(migration, "c:1", "c:2")), "warning data-loss, warning immutable-field", "uninstalls the release.*installs it anew"},
		"it passes": {upgrade(pt.Annotated(migration, "a: b")), "", ""},
	})
}

func TestWhatAFailedUpgradeLeavesToFluxsUninstall(t *testing.T) {
	removed := func(failed ...string) pt.Scenario {
		return pt.Scenario{Deployer: flux.HelmRelease{Cascades: true}, Command: "uninstall", From: docs(pt.ConfigMap, migration), Failed: failed}
	}
	judge(t, map[string]findingCase{
		"the failed one lacks it": {removed(pt.ConfigMap), "warning orphan", "it is of revision 1"},
		"it has all":              {removed(pt.ConfigMap, migration), "", ""},
	})
}
