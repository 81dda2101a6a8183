package check_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// The words in capitals are the places at which with adds fields.
const (
	webPods = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {SPEC replicas: 2, selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web, tier: front}}, spec: {POD containers: [{CONTAINER name: web, image: "web:1", ports: [{name: http, containerPort: 8080}]}]}}}}`
	dbPods = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {SPEC replicas: 1, selector: {matchLabels: {app: db}},
  template: {metadata: {labels: {app: db}}, spec: {POD containers: [{CONTAINER name: db, image: "postgres:16.1", volumeMounts: [{name: data, mountPath: /data}]}]}},
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}`
	webService = `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {SPEC selector: {app: web}, ports: [{name: main, port: 80, targetPort: http}]}}`
	dbService  = `{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {selector: {app: db}, ports: [{port: 5432}]}}`
	dataClaim  = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`
	webIngress = `{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: front}, spec: {rules: [{http: {paths: [{path: /, pathType: Prefix,
  backend: {service: {name: web, port: {name: main}}}}]}}]}}`
	webScaler = `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: scaler}, spec: {minReplicas: 2, maxReplicas: 9,
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`
	webBudget = `{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}}`
)

// with adds fields to a document: place, fields, place, fields.
func with(document string, pairs ...string) string {
	for i := 0; i < len(pairs); i += 2 {
		document = strings.Replace(document, pairs[i]+" ", pairs[i]+" "+pairs[i+1]+", ", 1)
	}
	return document
}

func editAll(documents []string, pairs ...string) (all []string) {
	for _, document := range documents {
		all = append(all, pt.Edit(document, pairs...))
	}
	return all
}

// editing is the upgrade that replaces text in all documents.
func editing(documents []string, pairs ...string) pt.Scenario {
	return pt.Scenario{From: documents, To: editAll(documents, pairs...)}
}

func newImage(documents ...string) pt.Scenario {
	return editing(documents, "web:1", "web:1.1", "postgres:16.1", "postgres:16.2")
}

func beside(s pt.Scenario, live ...string) pt.Scenario {
	s.Live = append(slices.Clip(s.Live), live...)
	return s
}

func finished(s pt.Scenario) pt.Scenario {
	for _, documents := range []*[]string{&s.From, &s.To, &s.Live} {
		*documents = editAll(*documents, "SPEC ", "", "POD ", "", "CONTAINER ", "")
	}
	if s.Earlier != nil {
		s.Earlier = new(finished(*s.Earlier))
	}
	return s
}

// judgeService looks only at the findings about the service. It plans against the cluster, and unless the case has something that
// only a cluster tells, also by the stored release and with no cluster.
func judgeService(t *testing.T, cases map[string]findingCase) {
	codes := []plan.Code{
		plan.NoEndpoints, plan.Downtime, plan.StrayEndpoints, plan.BrokenRoute, plan.RolloutStuck, plan.StaleConfig, plan.ReplicasReset,
		plan.DrainBlocked, plan.AddressChanges, plan.TokenRevoked, plan.DataLeftBehind, plan.PasswordMismatch, plan.WaitNeverEnds,
	}
	for name, c := range cases {
		live := finished(c.Scenario)
		ways := map[string]pt.Scenario{"live": live}
		if stored, offline := live, live; len(live.Live) == 0 && live.Command == "" {
			stored.Plain, offline.Offline = true, true
			ways["stored"], ways["offline"] = stored, offline
		}
		for way, s := range ways {
			t.Run(name+"/"+way, func(t *testing.T) {
				found, text := told(slices.DeleteFunc(findings(t, s, wording()), func(f plan.Finding) bool {
					return !slices.Contains(codes, f.Code) && !strings.Contains(f.Message, "so it is not known whether one ")
				}))
				assert.Equal(t, c.want, found, text)
				assert.Regexp(t, "(?s)"+c.says, text)
			})
		}
	}
}

func livePod(name, labels string) string {
	return `{apiVersion: v1, kind: Pod, metadata: {name: ` + name + `, labels: {` + labels + `}}, spec: {containers: [{name: a, image: a, ports: [{name: http, containerPort: 80}]}]}}`
}

func ofWeb(pod string) string {
	return pt.Edit(pod, "labels: {", "ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-abc, uid: a, controller: true}], labels: {pod-template-hash: abc, ")
}

func withStatus(workload, status string) string {
	return strings.Replace(pt.OfRelease(workload), "metadata: {", "status: {observedGeneration: 1, "+status+"}, metadata: {", 1)
}

func TestNoEndpoints(t *testing.T) {
	const lost = "warning no-endpoints"
	web := docs(webPods, webService)
	selecting := func(labels string) pt.Scenario { return editing(web, "selector: {app: web}", "selector: {"+labels+"}") }
	rollout := `{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: web}, spec: {template: {metadata: {labels: {app: web}}}}}`
	needsConfig := with(webPods, "CONTAINER", "envFrom: [{configMapRef: {name: config}}]")
	recreated := with(needsConfig, "SPEC", "strategy: {type: Recreate}")
	held := docs(with(dbPods, "SPEC", "updateStrategy: {type: OnDelete}"), dbService)
	perPod := pt.Edit(dbService, "app: db", "statefulset.kubernetes.io/pod-name: db-2")
	judgeService(t, map[string]findingCase{
		"a label that no pod has":  {selecting("app: site"), lost, "selects app=site, which the pods of Deployment web will not have"},
		"another that they have":   {selecting("tier: front"), "", ""},
		"the port is renamed":      {editing(web, "name: http", "name: plain"), lost, "port named http"},
		"it goes by its number":    {editing(web, "targetPort: http", "targetPort: 8080"), "", ""},
		"the workload leaves":      {pt.Scenario{From: web, To: docs(webService)}, lost, "Deployment web is deleted"},
		"both leave":               {pt.Scenario{From: web, To: docs(pt.ConfigMap)}, "", ""},
		"no replicas":              {editing(web, "replicas: 2", "replicas: 0"), lost, "will have no pods"},
		"it never had pods":        {editing(editAll(web, "selector: {app: web}", "selector: {app: a}"), "app: a", "app: b"), "", ""},
		"none was ready":           {beside(selecting("app: site"), withStatus(webPods, "replicas: 2")), "", ""},
		"it loses its selector":    {editing(web, "selector: {app: web},", ""), "", ""},
		"a first install":          {pt.Scenario{To: editAll(web, "selector: {app: web}", "selector: {app: site}")}, "", ""},
		"another's pods match":     {beside(selecting("app: site"), livePod("other", "app: site")), "", ""},
		"they were another's":      {beside(editing(docs(webService), "app: web", "app: site"), livePod("other", "app: web")), lost, ""},
		"pods label themselves":    {beside(selecting("app: web, role: leader"), ofWeb(livePod("web-abc-1", "app: web, role: leader"))), "", ""},
		"its own pods go too":      {beside(pt.Scenario{From: web, To: docs(webService)}, ofWeb(livePod("web-abc-1", "app: web"))), lost, ""},
		"another's Service":        {beside(editing(docs(webPods), "tier: front", "tier: back"), pt.Edit(webService, "app: web", "tier: front")), lost, "tier=front"},
		"an uninstall":             {beside(pt.Scenario{Command: "uninstall", From: docs(webPods)}, webService), lost, ""},
		"a rollback":               {pt.Scenario{Command: "rollback", From: web, To: docs(webService)}, lost, ""},
		"an operator may step in":  {pt.Scenario{From: web, To: docs(webService, pt.Gadget)}, lost, "unless the operator of Gadget gadget"},
		"a Rollout does":           {pt.Scenario{From: web, To: docs(webService, rollout), Checks: deploy.Checks{DisableValidation: true}}, "", ""},
		"new pods cannot start":    {pt.Scenario{From: docs(recreated, webService, pt.ConfigMap), To: editAll(docs(recreated, webService), "web:1", "web:2")}, lost, "cannot start"},
		"but the old ones stay":    {pt.Scenario{From: docs(needsConfig, webService, pt.ConfigMap), To: editAll(docs(needsConfig, webService), "web:1", "web:2")}, "", ""},
		"no pod is replaced":       {editing(held, "labels: {app: db}", "labels: {app: db, v: b}", "selector: {app: db}", "selector: {v: b}"), lost, "leaves them running"},
		"the pod of a set goes":    {editing(docs(pt.Edit(dbPods, "replicas: 1", "replicas: 3"), perPod), "replicas: 3", "replicas: 2"), lost, ""},
		"another pod of it goes":   {editing(docs(pt.Edit(dbPods, "replicas: 1", "replicas: 4"), perPod), "replicas: 4", "replicas: 3"), "", ""},
		"the pods may not be read": {beside(pt.Scenario{From: web, To: docs(webService), Denied: docs("list pods", "list deployments")}, pt.ConfigMap), lost, ""},
	})
}

func TestDowntime(t *testing.T) {
	const builtSo, caused = "note downtime", "warning downtime"
	web := docs(webPods, webService)
	strategy := func(text string) pt.Scenario { return newImage(with(webPods, "SPEC", "strategy: "+text), webService) }
	daemons := pt.Edit(webPods, "Deployment", "DaemonSet", "replicas: 2, ", "")
	moving := func(from, to string, fields ...string) pt.Scenario {
		return editing(docs(with(daemons, append(fields, "POD", "nodeSelector: {"+from+"}")...), webService), from, to)
	}
	scaled := docs(pt.Edit(dbPods, "replicas: 1, ", ""), dbService, pt.Edit(webScaler, "Deployment, name: web", "StatefulSet, name: db"))
	offline := newImage(scaled...)
	offline.Offline, offline.Live = true, docs(pt.ConfigMap)
	judgeService(t, map[string]findingCase{
		"a rolling update":          {newImage(web...), "", ""},
		"Recreate":                  {strategy("{type: Recreate}"), builtSo, "strategy Recreate"},
		"with no new template":      {editing(docs(with(webPods, "SPEC", "strategy: {type: Recreate}"), webService), "replicas: 2", "replicas: 3"), "", ""},
		"a default is spelt out":    {editing(docs(dbPods, dbService), "POD", "restartPolicy: Always,"), "", ""},
		"all may be unavailable":    {strategy("{rollingUpdate: {maxUnavailable: 2}}"), builtSo, "maxUnavailable"},
		"a share is rounded down":   {strategy("{rollingUpdate: {maxUnavailable: 99%}}"), "", ""},
		"the only pod of a set":     {newImage(dbPods, dbService), builtSo, "only pod"},
		"one of two":                {newImage(pt.Edit(dbPods, "replicas: 1", "replicas: 2"), dbService), "", ""},
		"a second comes first":      {editing(docs(dbPods, dbService), "16.1", "16.2", "replicas: 1", "replicas: 2"), "", ""},
		"OnDelete":                  {newImage(with(dbPods, "SPEC", "updateStrategy: {type: OnDelete}"), dbService), "", ""},
		"an autoscaler keeps two":   {offline, "", ""},
		"daemons of unknown number": {newImage(daemons, webService), "", ""},
		"the only daemon":           {beside(newImage(daemons, webService), withStatus(daemons, "desiredNumberScheduled: 1, numberReady: 1")), builtSo, ""},
		"it gains a node first":     {beside(moving("kubernetes.io/hostname: n0", "pool: a"), nodes(2, "")...), "", ""},
		"it keeps only one":         {beside(moving("pool: a", "zone: z0"), nodes(2, "")...), builtSo, "only pod"},
		"it moves to other nodes":   {beside(moving("zone: z1", "zone: z0"), nodes(4, "")...), caused, "leaves all the nodes"},
		"or to none":                {beside(moving("zone: z1", "zone: z7", "SPEC", "updateStrategy: {type: OnDelete}"), nodes(4, "")...), "warning no-endpoints", "no pods"},
		"another's pod bridges":     {beside(strategy("{type: Recreate}"), livePod("other", "app: web")), "", ""},
		"it selects the version":    {editing(editAll(web, "selector: {app: web}", "selector: {tier: front}"), "tier: front", "tier: back"), caused, "now selects tier=back"},
		"only the pods have it":     {editing(web, "tier: front", "tier: back"), "", ""},
		"both rename the port":      {editing(web, "http", "plain"), caused, "port named plain"},
		"the workload is renamed":   {editing(web, "Deployment, metadata: {name: web", "Deployment, metadata: {name: site"), caused, "stops before"},
	})
}

func TestStrayEndpoints(t *testing.T) {
	const stray = "warning stray-endpoints"
	job := `{apiVersion: batch/v1, kind: Job, metadata: {name: job}, spec: {template: {metadata: {labels: {app: web}}, spec: {restartPolicy: Never, containers: [{name: a, image: "web:1"}]}}}}`
	web := docs(webPods, pt.Edit(webService, "targetPort: http", "targetPort: 8080"))
	adding := func(old []string, document string) pt.Scenario {
		return pt.Scenario{From: old, To: append(slices.Clip(old), document)}
	}
	canary := pt.Edit(webPods, "metadata: {name: web", "metadata: {name: canary", "web:1", "web:2")
	undeclared := []string{", ports: [{name: http, containerPort: 8080}]", ""}
	hooked := append(slices.Clip(web), pt.Hook(job, "pre-upgrade"))
	judgeService(t, map[string]findingCase{
		"a hook's pod":            {adding(web, pt.Hook(job, "pre-upgrade")), stray, "Job job too while they run"},
		"the port has a name":     {adding(docs(webPods, webService), pt.Hook(job, "pre-upgrade")), "", ""},
		"the hook does not run":   {adding(web, pt.Hook(job, "pre-install")), "", ""},
		"it runs as ever":         {newImage(hooked...), stray, ""},
		"nothing changes":         {editing(hooked), "", ""},
		"a canary":                {adding(web, canary), "", ""},
		"none declares its port":  {adding(editAll(web, undeclared...), pt.Edit(canary, undeclared...)), "", ""},
		"a worker":                {adding(web, pt.Edit(canary, undeclared...)), stray, "Deployment canary"},
		"it was there before":     {newImage(append(slices.Clip(web), pt.Edit(canary, undeclared...))...), "", ""},
		"the selector is widened": {editing(append(slices.Clip(web), pt.Edit(dbPods, "labels: {app: db", "labels: {tier: front, app: db")), "selector: {app: web}", "selector: {tier: front}"), stray, "StatefulSet db"},
	})
}

func TestBrokenRoute(t *testing.T) {
	const broken = "warning broken-route"
	rename := []string{"Service, metadata: {name: web", "Service, metadata: {name: site"}
	route := `{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: front}, spec: {rules: [{backendRefs: [{name: web, port: 80}]}]}}`
	webhook := `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: check},
  webhooks: [{name: a.example.com, clientConfig: {service: {namespace: shop, name: web, port: 80}}}]}`
	monitor := `{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: web}, spec: {selector: {matchLabels: {scrape: a}}, endpoints: [{port: main}]}}`
	podMonitor := `{apiVersion: monitoring.coreos.com/v1, kind: PodMonitor, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, podMetricsEndpoints: [{port: http}]}}`
	labelled := pt.Edit(webService, "name: web", "name: web, labels: {scrape: a}")
	adding := func(document string, live ...string) pt.Scenario {
		return pt.Scenario{From: docs(webService), To: docs(webService, document), Live: live}
	}
	toShared := pt.Edit(webIngress, "name: web", "name: shared")
	unlisted := func(s pt.Scenario) pt.Scenario {
		s.Denied, s.Live = docs("list ingresses", "list services", "list httproutes"), docs(pt.ConfigMap)
		return s
	}
	judgeService(t, map[string]findingCase{
		"a port is renamed":          {editing(docs(webService, webIngress), "name: main, port", "name: other, port"), broken, "port main of Service web, which that loses"},
		"the Ingress follows":        {editing(docs(webService, webIngress), "main", "other"), "", ""},
		"the Service is renamed":     {editing(docs(webService, webIngress), rename...), broken, "Service web, which is deleted"},
		"it was broken before":       {editing(docs(webService, pt.Edit(webIngress, "main", "none")), rename...), "", ""},
		"a new one has a wrong port": {adding(pt.Edit(webIngress, "main", "none")), broken, "does not have"},
		"it names what never was":    {adding(toShared, pt.ConfigMap), broken, "does not exist"},
		"or another's Service":       {adding(toShared, pt.Edit(webService, "name: web", "name: shared")), "", ""},
		"which cannot be listed":     {unlisted(adding(toShared)), "", ""},
		"an action of AWS":           {adding(pt.Edit(toShared, "main", "use-annotation"), pt.ConfigMap), "", ""},
		"another's Ingress":          {beside(editing(docs(webService), rename...), webIngress), broken, ""},
		"after an uninstall":         {beside(pt.Scenario{Command: "uninstall", From: docs(webService)}, webIngress), broken, ""},
		"Ingresses cannot be listed": {unlisted(editing(docs(webService), rename...)), "note not-checked", "may not list Ingresses"},
		"and need not be":            {unlisted(newImage(webPods, webService)), "", ""},
		"a route's port":             {editing(docs(webService, route), "port: 80, target", "port: 81, target"), broken, "port 80"},
		"a route in another place":   {beside(editing(docs(webService), rename...), pt.Edit(route, "name: front", "name: front, namespace: edge", "name: web", "name: web, namespace: shop")), broken, "shop/web"},
		"a webhook":                  {beside(editing(docs(webService), rename...), webhook), broken, "API server's calls"},
		"an autoscaler":              {editing(docs(webPods, webScaler), "Deployment, metadata: {name: web", "Deployment, metadata: {name: site"), broken, "scales nothing"},
		"it follows":                 {editing(docs(webPods, webScaler), "name: web", "name: site"), "", ""},
		"a monitor's port":           {editing(docs(labelled, monitor), "name: main", "name: other"), broken, "port named main"},
		"a monitor's selector":       {editing(docs(labelled, monitor), "labels: {scrape: a}", "labels: {scrape: b}"), broken, "match no Service"},
		"the monitor follows":        {editing(docs(labelled, monitor), "main", "other", "scrape: a", "scrape: b"), "", ""},
		"a monitor of pods":          {editing(docs(webPods, podMonitor), "name: http", "name: other"), broken, "No pod"},
	})
}

func nodes(count int, spec string) (all []string) {
	for i := range count {
		all = append(all, fmt.Sprintf(`{apiVersion: v1, kind: Node, metadata: {name: n%d, labels: {kubernetes.io/hostname: n%[1]d, zone: z%d, pool: a}},
  spec: {%s}, status: {allocatable: {cpu: "4"}}}`, i, i%2, spec))
	}
	return all
}

func TestRolloutStuck(t *testing.T) {
	const stuck = "warning rollout-stuck"
	single := with(pt.Edit(webPods, "replicas: 2", "replicas: 1"), "POD", "volumes: [{name: a, persistentVolumeClaim: {claimName: data}}]")
	forOnePod := pt.Edit(dataClaim, "ReadWriteOnce", "ReadWriteOncePod")
	stopsFirst := "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}"
	onHost := pt.Edit(webPods, "containerPort: 8080", "containerPort: 8080, hostPort: 80")
	apart := func(term string) string {
		return with(webPods, "POD", "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchLabels: {app: web}}, "+term+"}]}}")
	}
	asking := func(cpu string) string { return with(webPods, "CONTAINER", "resources: {requests: {cpu: "+cpu+"}}") }
	pooled := docs(with(webPods, "POD", "nodeSelector: {pool: a}"))
	unlisted := func(s pt.Scenario) pt.Scenario {
		s.Denied = docs("list nodes")
		return beside(s, nodes(1, "")...)
	}
	local := `{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {nodeAffinity: {required: {nodeSelectorTerms:
  [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [n0]}]}]}}}}`
	bound := pt.Edit(dataClaim, "spec: {", "spec: {volumeName: disk, ")
	const surges = "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}"
	second := func(workload string) string {
		return pt.Edit(workload, "metadata: {name: web", "metadata: {name: second")
	}
	on := func(name, node string) string {
		return pt.Edit(ofWeb(livePod(name, "app: web")), "spec: {", "spec: {nodeName: "+node+", ")
	}
	tolerating := docs(with(webPods, "POD", "tolerations: [{key: a, operator: Exists}]"))
	daemons := pt.Edit(onHost, "Deployment", "DaemonSet", "replicas: 2, ", "")
	judgeService(t, map[string]findingCase{
		"a claim for one node":      {newImage(single, dataClaim), stuck, `unless all come to the node.*patch deployment.apps/web -p .*"maxSurge":0`},
		"the old pod stops first":   {newImage(with(single, "SPEC", stopsFirst), dataClaim), "", ""},
		"there is one node":         {beside(newImage(single, dataClaim), nodes(1, "")...), "", ""},
		"the volume is local":       {beside(newImage(single, bound), append(nodes(3, ""), local)...), "", ""},
		"the pods are pinned":       {newImage(with(single, "POD", "nodeSelector: {kubernetes.io/hostname: n0}"), dataClaim), "", ""},
		"a claim for many":          {newImage(single, pt.Edit(dataClaim, "Once", "Many")), "", ""},
		"another's claim":           {beside(newImage(single), forOnePod), stuck, "ReadWriteOncePod"},
		"a second pod wants it":     {editing(docs(single, forOnePod), "replicas: 1", "replicas: 2"), stuck, "Only 1 of its 2"},
		"it is stuck already":       {beside(newImage(single, forOnePod), withStatus(single, "replicas: 1")), "", ""},
		"this is the way back":      {beside(newImage(single, forOnePod), withStatus(single, "replicas: 2, updatedReplicas: 1, readyReplicas: 1")), "", ""},
		"a wait may not end":        {waiting(beside(newImage(single), dataClaim)), mayNotEnd + ", " + stuck, ""},
		"a wait will not end":       {waiting(beside(newImage(single), forOnePod, withStatus(single, "readyReplicas: 1"))), neverEnds + ", " + stuck, ""},
		"a port on every node":      {beside(newImage(onHost), nodes(2, "")...), stuck, "host port 80.*unless a node"},
		"and a node to spare":       {beside(newImage(onHost), nodes(3, "")...), "", ""},
		"nodes are not known":       {newImage(onHost), "", ""},
		"a daemon surges":           {newImage(with(daemons, "SPEC", surges)), stuck, "updateStrategy"},
		"a daemon avoids itself":    {newImage(pt.Edit(with(apart("topologyKey: kubernetes.io/hostname"), "SPEC", surges), "Deployment", "DaemonSet", "replicas: 2, ", "")), stuck, "anti-affinity"},
		"a daemon surges too large": {beside(newImage(pt.Edit(with(asking("3"), "SPEC", surges), "Deployment", "DaemonSet", "replicas: 2, ", "")), nodes(2, "")...), stuck, "cpu"},
		"a daemon has the port":     {beside(pt.Scenario{From: docs(daemons), To: docs(daemons, onHost)}, nodes(3, "")...), stuck, "DaemonSet web are there first"},
		"it makes way":              {beside(pt.Scenario{From: docs(daemons), To: docs(onHost)}, nodes(3, "")...), "", ""},
		"a rival leaves room":       {beside(pt.Scenario{From: docs(onHost), To: docs(onHost, second(onHost))}, nodes(4, "")...), "", ""},
		"a rival leaves too little": {beside(pt.Scenario{From: docs(onHost), To: docs(onHost, second(onHost))}, nodes(3, "")...), stuck, "Only 1 of its 2"},
		"a rival has the claim":     {pt.Scenario{From: docs(single, forOnePod), To: docs(second(single), single, forOnePod)}, stuck, "Deployment web are there first"},
		"a daemon does not":         {beside(newImage(daemons), nodes(2, "")...), "", ""},
		"a pod in every zone":       {beside(newImage(apart("topologyKey: zone")), nodes(4, "")...), stuck, "one pod for each zone"},
		"a shrinking set stays spread": {beside(pt.Scenario{From: docs(pt.Edit(webPods, "replicas: 2", "replicas: 4")), To: docs(apart("topologyKey: zone"))},
			append(nodes(2, ""), on("a", "n0"), on("b", "n0"), on("c", "n1"), on("d", "n1"))...), stuck, "old pods keep"},
		"its pods share a node":  {beside(pt.Scenario{From: docs(webPods), To: docs(apart("topologyKey: zone"))}, append(nodes(2, ""), on("a", "n0"), on("b", "n0"))...), "", ""},
		"of one revision":        {beside(newImage(apart("topologyKey: zone, matchLabelKeys: [pod-template-hash]")), nodes(4, "")...), "", ""},
		"an old one makes way":   {beside(newImage(with(apart("topologyKey: zone"), "SPEC", stopsFirst)), nodes(4, "")...), "", ""},
		"no node has the label":  {beside(editing(pooled, "pool: a", "pool: b"), nodes(2, "")...), stuck, "no node has the labels"},
		"nor had the old one":    {beside(newImage(editAll(pooled, "pool: a", "pool: b")...), nodes(2, "")...), "", ""},
		"nodes cannot be listed": {unlisted(editing(pooled, "pool: a", "pool: b")), "note not-checked", "may not list nodes"},
		"and need not be":        {unlisted(newImage(pooled...)), "", ""},
		"a toleration goes":      {beside(editing(tolerating, "key: a", "key: b"), nodes(2, "taints: [{key: a, effect: NoSchedule}]")...), stuck, "taint"},
		"no node is that large":  {beside(pt.Scenario{From: docs(asking("1")), To: docs(asking("5"))}, nodes(2, "")...), stuck, "cpu"},
		"no room beside the old": {beside(newImage(asking("3")), nodes(2, "")...), stuck, "old pods keep their place"},
		"just enough":            {beside(newImage(asking("2")), nodes(2, "")...), "", ""},
	})
}

func TestStaleConfig(t *testing.T) {
	const stale = "warning stale-config"
	config := pt.Edit(pt.ConfigMap, "colour: blue", "colour: blue, size: small")
	reading := func(fields ...string) pt.Scenario {
		return editing(docs(config, with(webPods, fields...)), "blue", "red")
	}
	const whole, volume = "envFrom: [{configMapRef: {name: config}}]", "volumes: [{name: a, configMap: {name: config}}]"
	key := func(name string) string {
		return "env: [{name: A, valueFrom: {configMapKeyRef: {name: config, key: " + name + "}}}]"
	}
	reloaded := func(annotation string) pt.Scenario {
		return editing(docs(config, pt.Annotated(with(webPods, "CONTAINER", whole), annotation)), "blue", "red")
	}
	summed := func(objects string) pt.Scenario {
		annotated := `template: {metadata: {annotations: {fluxcd.controlplane.io/checksumFrom: "` + objects + `"}, `
		return editing(docs(config, pt.Edit(with(webPods, "CONTAINER", whole), "template: {metadata: {", annotated)), "blue", "red")
	}
	secret := docs(`{apiVersion: v1, kind: Secret, metadata: {name: login}, data: {a: YQ==}}`, with(webPods, "CONTAINER", "envFrom: [{secretRef: {name: login}}]"))
	held := docs(config, with(dbPods, "SPEC", "updateStrategy: {type: OnDelete}", "CONTAINER", whole))
	judgeService(t, map[string]findingCase{
		"all variables":        {reading("CONTAINER", whole), stale, "ConfigMap config.*rollout restart deployment.apps/web"},
		"one":                  {reading("CONTAINER", key("colour")), stale, ""},
		"another":              {reading("CONTAINER", key("size")), "", ""},
		"the pods restart":     {editing(docs(config, with(webPods, "CONTAINER", whole)), "blue", "red", "web:1", "web:2"), "", ""},
		"they are held":        {editing(held, "blue", "red", "16.1", "16.2"), stale, "delete pods --selector=app=db"},
		"a rollout would hang": {reading("POD", "volumes: [{name: a, persistentVolumeClaim: {claimName: data}}]", "CONTAINER", whole), stale, "delete pods"},
		"a folder":             {reading("POD", volume, "CONTAINER", "volumeMounts: [{name: a, mountPath: /a}]"), "", ""},
		"a subPath":            {reading("POD", volume, "CONTAINER", "volumeMounts: [{name: a, mountPath: /a, subPath: colour}]"), stale, ""},
		"a reloader":           {reloaded(`reloader.stakater.com/auto: "true"`), "", ""},
		"that names it":        {reloaded(`configmap.reloader.stakater.com/reload: "a,config"`), "", ""},
		"a checksum of it":     {summed("Secret/shop/a, ConfigMap/shop/config"), "", ""},
		"of another":           {summed("ConfigMap/shop/config2"), stale, ""},
		"that names another":   {reloaded(`configmap.reloader.stakater.com/reload: a`), stale, ""},
		"a Secret":             {editing(secret, "YQ==", "Yg=="), stale, "Secret login"},
		"that is spelt anew":   {editing(secret, "data: {a: YQ==}", "stringData: {a: a}"), "", ""},
		"only a label of it":   {editing(secret, "metadata: {name: login", "metadata: {labels: {a: b}, name: login"), "", ""},
		"a restart would end":  {pt.Scenario{From: secret, To: secret[1:]}, "", ""},
	})
}

func TestReplicasReset(t *testing.T) {
	const reset = "warning replicas-reset"
	raised := pt.OfRelease(pt.Edit(webPods, "replicas: 2", "replicas: 9"))
	judgeService(t, map[string]findingCase{
		"they leave the chart":    {editing(docs(webPods), "replicas: 2, ", ""), reset, "from 2 replicas to 1.*--replicas=2"},
		"the chart lowers them":   {editing(docs(webPods), "replicas: 2", "replicas: 1"), "", ""},
		"an autoscaler raised":    {beside(newImage(webPods, webScaler), raised), reset, "from 9 replicas to 2.*HorizontalPodAutoscaler scaler"},
		"the chart has no number": {beside(newImage(pt.Edit(webPods, "replicas: 2, ", ""), webScaler), raised), "", ""},
	})
}

func TestDrainBlocked(t *testing.T) {
	const blocked = "warning drain-blocked"
	demanding := func(demand string) pt.Scenario { return editing(docs(webPods, webBudget), "minAvailable: 1", demand) }
	single := pt.Edit(webPods, "replicas: 2", "replicas: 1")
	judgeService(t, map[string]findingCase{
		"every pod":               {demanding("minAvailable: 2"), blocked, "any of its 2 pods"},
		"a share is rounded up":   {demanding("minAvailable: 51%"), blocked, ""},
		"so is that which may go": {demanding("maxUnavailable: 1%"), "", ""},
		"none may go":             {demanding("maxUnavailable: 0"), blocked, ""},
		"a new budget":            {pt.Scenario{From: docs(single), To: docs(single, webBudget)}, blocked, "its only pod"},
		"it blocked before":       {newImage(single, webBudget), "", ""},
		"an autoscaler adds one":  {pt.Scenario{From: docs(single), To: docs(single, webBudget, webScaler)}, "", ""},
		"it has another's pods":   {beside(demanding("minAvailable: 2"), livePod("other", "app: web")), "", ""},
		"another's budget":        {beside(pt.Scenario{From: docs(webPods), To: docs(single)}, webBudget), blocked, ""},
		"it has no pods":          {editing(docs(webPods, webBudget), "replicas: 2", "replicas: 0"), "", ""},
	})
}

func TestAddressChanges(t *testing.T) {
	const changes = "warning address-changes"
	balanced := with(webService, "SPEC", "type: LoadBalancer")
	pinned := docs(with(balanced, "SPEC", "loadBalancerIP: 192.0.2.1"))
	judgeService(t, map[string]findingCase{
		"a rename":             {editing(docs(balanced), "name: web", "name: site"), changes, "gives up its address"},
		"the address is known": {beside(editing(docs(balanced), "name: web", "name: site"), withStatus(balanced, "loadBalancer: {ingress: [{ip: 192.0.2.7}]}")), changes, "192.0.2.7"},
		"it is asked for":      {editing(pinned, "name: web", "name: site"), "", ""},
		"another is":           {editing(pinned, "192.0.2.1", "192.0.2.2"), changes, "gives up 192.0.2.1"},
		"another type":         {editing(docs(balanced), "LoadBalancer", "ClusterIP"), changes, "becomes ClusterIP"},
		"another port":         {editing(docs(balanced), "port: 80", "port: 81"), "", ""},
		"it had none":          {editing(docs(webService), "name: web", "name: site"), "", ""},
	})
}

func TestTokenRevoked(t *testing.T) {
	const revoked = "warning token-revoked"
	running := with(webPods, "POD", "serviceAccountName: runner")
	release := func(events, pods string) []string {
		return docs(pt.Hook(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: runner}}`, events), pods, pt.ConfigMap)
	}
	judgeService(t, map[string]findingCase{
		"the account is a hook": {editing(release("pre-upgrade", running), "blue", "red"), revoked, "ServiceAccount runner.*rollout restart"},
		"of the install":        {editing(release("pre-install", running), "blue", "red"), "", ""},
		"the pods restart":      {newImage(release("pre-upgrade", running)...), "", ""},
		"before the hook":       {newImage(release("post-upgrade", running)...), revoked, ""},
		"they have no token":    {editing(release("pre-upgrade", with(running, "POD", "automountServiceAccountToken: false")), "blue", "red"), "", ""},
		"nothing changes":       {editing(release("pre-upgrade", running)), "", ""},
	})
}

func TestDataLeftBehind(t *testing.T) {
	const left = "warning data-left-behind"
	const mount = "volumeMounts: [{name: a, mountPath: /a}]"
	mounting := with(webPods, "SPEC", "strategy: {type: Recreate}", "POD", "volumes: [{name: a, persistentVolumeClaim: {claimName: data}}]", "CONTAINER", mount)
	web, ofSet := docs(mounting, dataClaim), pt.Edit(dataClaim, "name: data", "name: data-db-0")
	rename := []string{"metadata: {name: db}", "metadata: {name: store}"}
	offline := editing(docs(dbPods), rename...)
	offline.Offline = true
	judgeService(t, map[string]findingCase{
		"the mount goes":          {editing(web, mount+", ", ""), left, "claim data stays, but no pod will mount it"},
		"the volume is renamed":   {editing(web, "name: a,", "name: b,"), "", ""},
		"the claim goes too":      {pt.Scenario{From: web, To: docs(webPods)}, "", ""},
		"a subPath comes":         {editing(web, "mountPath: /a", "mountPath: /a, subPath: files"), left, "only another subPath"},
		"a subPath goes":          {editing(editAll(web, "mountPath: /a", "mountPath: /a, subPath: files"), ", subPath: files", ""), "", ""},
		"another's pods mount it": {beside(editing(web, mount+", ", ""), pt.Edit(mounting, "name: web", "name: other")), "", ""},
		"a set is renamed":        {beside(editing(docs(dbPods), rename...), ofSet), left, "data-db-0"},
		"with no cluster":         {beside(offline, pt.ConfigMap), left, "data-db-0"},
		"it never had a claim":    {beside(editing(docs(dbPods), rename...), pt.ConfigMap), "", ""},
		"it deletes its claims":   {beside(editing(docs(with(dbPods, "SPEC", "persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}")), rename...), ofSet), "", ""},
		"its claim is taken over": {beside(pt.Scenario{From: docs(dbPods), To: docs(pt.Edit(mounting, "claimName: data", "claimName: data-db-0", "replicas: 2", "replicas: 1"))}, ofSet), "", ""},
		"it is scaled down":       {beside(editing(docs(dbPods), "replicas: 1", "replicas: 0", "16.1", "16.2"), ofSet), "", ""},
	})
}

func TestPasswordMismatch(t *testing.T) {
	const mismatch = "warning password-mismatch"
	const login, variable = `{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: first-canary}}`,
		"env: [{name: POSTGRES_PASSWORD, valueFrom: {secretKeyRef: {name: login, key: password}}}]"
	changing := func(workload string, others ...string) pt.Scenario {
		s := editing(append(others, login, workload), "first-canary", "second-canary", "16.1", "16.2", "web:1", "web:2")
		return beside(s, pt.Edit(dataClaim, "name: data", "name: data-db-0"), dataClaim)
	}
	offline := changing(with(dbPods, "CONTAINER", variable))
	offline.Offline = true
	inFile := pt.Edit(with(dbPods, "POD", "volumes: [{name: login, secret: {secretName: login}}]", "CONTAINER", "env: [{name: POSTGRES_PASSWORD_FILE, value: /login/password}]"),
		"volumeMounts: [", "volumeMounts: [{name: login, mountPath: /login/}, ")
	client := with(webPods, "SPEC", "strategy: {type: Recreate}", "POD", "volumes: [{name: a, persistentVolumeClaim: {claimName: data}}]",
		"CONTAINER", variable+", volumeMounts: [{name: a, mountPath: /uploads}]")
	judgeService(t, map[string]findingCase{
		"a variable":        {changing(with(dbPods, "CONTAINER", variable)), mismatch, "POSTGRES_PASSWORD changes.*data-db-0"},
		"with no cluster":   {offline, mismatch, ""},
		"a file":            {changing(inFile), mismatch, ""},
		"it stays the same": {newImage(login, with(dbPods, "CONTAINER", variable)), "", ""},
		"no volume":         {changing(pt.Edit(with(dbPods, "CONTAINER", variable), "name: data, mountPath", "name: other, mountPath")), "", ""},
		"a client":          {changing(client), "", ""},
		"a hook changes it": {changing(with(dbPods, "CONTAINER", variable), pt.Hook(pt.Edit(pt.Job, "name: job", "name: password-update"), "pre-upgrade")), "", ""},
	})
}
