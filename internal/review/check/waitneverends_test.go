package check_test

import (
	"testing"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
)

const neverEnds, mayNotEnd = "blocker wait-never-ends", "warning wait-never-ends"

func waiting(s pt.Scenario) pt.Scenario {
	s.Flags.Wait = "watcher"
	return s
}

func TestWaitForAClaim(t *testing.T) {
	const (
		late    = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, volumeBindingMode: WaitForFirstConsumer}`
		pod     = `{restartPolicy: Never, containers: [{name: a, image: a}], volumes: [{name: a, persistentVolumeClaim: {claimName: data}}]}`
		job     = `{apiVersion: batch/v1, kind: Job, metadata: {name: job}, spec: {template: {spec: ` + pod + `}}}`
		cronJob = `{apiVersion: batch/v1, kind: CronJob, metadata: {name: backup}, spec: {schedule: "@daily", jobTemplate: {spec: {template: {spec: ` + pod + `}}}}}`
		volume  = `{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {storageClassName: fast}}`
	)
	claim := docs(pt.Claim)
	beside := func(objects ...string) pt.Scenario {
		return waiting(pt.Scenario{To: append(objects, pt.Claim), Live: docs(late)})
	}
	among := func(live ...string) pt.Scenario { return waiting(pt.Scenario{To: claim, Live: live}) }
	with := func(flags deploy.Flags) pt.Scenario {
		return pt.Scenario{Helm: "v4.2.0", To: claim, Live: docs(late), Flags: flags}
	}
	withDefault, denied := among(pt.Annotated(late, `storageclass.kubernetes.io/is-default-class: "true"`)), beside()
	withDefault.To, denied.Denied = docs(pt.Edit(pt.Claim, "storageClassName: fast, ", "")), docs("list pods")
	hooked := beside(pt.Hook(pt.Job, "pre-install"))
	hooked.Live = docs(late, `{apiVersion: v1, kind: ServiceAccount, metadata: {name: job}}`,
		pt.Edit(pt.Role, "kind: Role", "kind: ClusterRole", "delete", "create"), pt.Edit(pt.Binding, "kind: Role", "kind: ClusterRole", "name: job", "name: job, namespace: shop"))
	bound := pt.Edit(pt.OfRelease(pt.Claim), "spec:", "status: {phase: Bound}, spec:")
	judge(t, map[string]findingCase{
		"nothing mounts it":        {beside(), neverEnds, "no pod does"},
		"of the default class":     {withDefault, neverEnds, ""},
		"a later hook does":        {beside(pt.Hook(job, "post-install")), neverEnds, ""},
		"a CronJob does":           {beside(cronJob), mayNotEnd, "CronJob backup"},
		"a Job does":               {beside(cronJob, job), "", ""},
		"another's Job does":       {among(late, job), "", ""},
		"an operator may":          {beside(pt.Edit(pt.Gadget, "size: 5", "claim: data")), "", ""},
		"a hook may make a volume": {hooked, mayNotEnd, ""},
		"pods cannot be listed":    {denied, mayNotEnd, "cannot see"},
		"it is pending already":    {waiting(pt.Scenario{From: claim, To: claim, Live: docs(late)}), neverEnds, ""},
		"it is bound":              {waiting(pt.Scenario{From: claim, To: claim, Live: docs(late, bound)}), "", ""},
		"a volume is reserved":     {among(late, pt.Edit(volume, "fast", "fast, claimRef: {name: data, namespace: shop}")), "", ""},
		"it binds at once":         {among(pt.Edit(late, "WaitForFirstConsumer", "Immediate")), "", ""},
		"there is no class":        {among(), mayNotEnd, "fast does not exist"},
		"but a volume":             {among(volume), "", ""},
		"no cluster is asked":      {waiting(pt.Scenario{From: append(claim, late), To: append(claim, late), Offline: true}), "", ""},
		"--atomic":                 {with(deploy.Flags{RollbackOnFailure: true, NoHooks: true}), neverEnds, "undoes the install"},
		"--wait=hookOnly":          {with(deploy.Flags{Wait: "hookOnly", WaitForJobs: true}), "", ""},
		"no --wait":                {with(deploy.Flags{}), "", ""},
	})
}

func TestWaitForOtherKinds(t *testing.T) {
	const balanced = `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: LoadBalancer, ports: [{port: 80}]}}`
	unchanged := func(helm, object, status string) pt.Scenario {
		live := pt.Edit(pt.OfRelease(object), "metadata: {", "status: {"+status+"}, metadata: {generation: 1, ")
		return waiting(pt.Scenario{Helm: helm, From: docs(object), To: docs(object), Live: docs(live)})
	}
	const helm3, helm4, notReady = "v3.19.0", "v4.2.0", `conditions: [{type: Ready, status: "False"}]`
	legacy, mended := unchanged(helm4, pt.Gadget, `observedGeneration: "1"`), unchanged(helm4, pt.Gadget, notReady)
	legacy.Flags.Wait, mended.To = "legacy", docs(pt.Edit(pt.Gadget, "5", "6"))
	suspended := docs(pt.Edit(pt.Job, "spec: {template", "spec: {suspend: true, template"))
	reads := pt.Edit(pt.Deployment, "value: a", "valueFrom: {configMapKeyRef: {name: config, key: colour}}")
	comesLast := pt.Hook(pt.ConfigMap, "post-install")
	judge(t, map[string]findingCase{
		"a generation is text":     {unchanged(helm4, pt.Gadget, `observedGeneration: "1"`), neverEnds, "--wait=legacy"},
		"it is a number":           {unchanged(helm4, pt.Gadget, `observedGeneration: 1`), "", ""},
		"Helm 3 does not look":     {unchanged(helm3, pt.Gadget, `observedGeneration: "1"`), "", ""},
		"nor does legacy":          {legacy, "", ""},
		"a resource is unready":    {unchanged(helm4, pt.Gadget, notReady), mayNotEnd, "not ready"},
		"its spec changes":         {mended, "", ""},
		"no address":               {unchanged(helm3, balanced, ""), mayNotEnd, "load balancer"},
		"an address":               {unchanged(helm3, balanced, "loadBalancer: {ingress: [{ip: 192.0.2.1}]}"), "", ""},
		"Helm 4 needs none":        {unchanged(helm4, balanced, ""), "", ""},
		"a suspended Job":          {waiting(pt.Scenario{Helm: helm4, To: suspended}), neverEnds, "suspended"},
		"Helm 3 passes over it":    {waiting(pt.Scenario{To: suspended}), "", ""},
		"unless it is told to":     {waiting(pt.Scenario{To: suspended, Flags: deploy.Flags{WaitForJobs: true}}), neverEnds, ""},
		"pods need a later hook":   {waiting(pt.Scenario{To: docs(reads, comesLast)}), "warning missing-reference, " + mayNotEnd, "cannot start"},
		"with no wait they get it": {pt.Scenario{To: docs(reads, comesLast)}, "", ""},
		"they have all":            {waiting(pt.Scenario{To: docs(reads, pt.ConfigMap)}), "", ""},
	})
}
