package check_test

import (
	"testing"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
)

const barePod = `{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: c}]}}`

// undried returns the scenario with --dry-run=none, among these live objects.
func undried(s pt.Scenario, live ...string) pt.Scenario {
	s.Checks.DryRun, s.Live = deploy.DryRunNone, live
	return s
}

func applied(s pt.Scenario) pt.Scenario { s.Helm = "v4.2.0"; return s }

func onKubernetes(version string, s pt.Scenario) pt.Scenario {
	s.Offline, s.Kubernetes = true, version
	return s
}

func created(documents ...string) pt.Scenario { return pt.Scenario{From: docs(), To: documents} }

func mutating(resource string) string {
	return pt.Edit(hook, "Validating", "Mutating", "deployments, gadgets", resource)
}

func TestNullsInCustomResources(t *testing.T) {
	null, emptied := pt.Edit(pt.Gadget, "5", "null"), edited(pt.Gadget, "5", "null")
	offline := func(s pt.Scenario, crd string) pt.Scenario {
		s.Offline, s.OldCRDs, s.CRDs = true, docs(crd), docs(crd)
		return applied(s)
	}
	// The cluster in memory does not note who has written a field.
	emptied.Flags.ForceConflicts = true
	withDefault := pt.Edit(pt.Definition, "properties: {size", "properties: {mode: {type: string, default: a}, size")
	judge(t, map[string]findingCase{
		"applied":                {applied(undried(created(null), pt.Definition)), "blocker rejected", `spec.size.*"null"`},
		"applied to a live one":  {applied(undried(emptied, pt.Definition)), "blocker rejected", `spec.size.*"null"`},
		"as a hook":              {applied(undried(edited(pt.Hook(pt.Gadget, "pre-upgrade"), "5", "null"), pt.Definition)), "blocker rejected", `spec.size.*"null"`},
		"created":                {undried(created(null), pt.Definition), "", ""},
		"patched":                {undried(edited(pt.Gadget, "5", "null"), pt.Definition), "", ""},
		"nullable":               {applied(undried(created(null), pt.Edit(pt.Definition, "integer", "integer, nullable: true"))), "", ""},
		"with a default":         {applied(undried(created(null), pt.Edit(pt.Definition, "integer", "integer, default: 1"))), "", ""},
		"with no cluster":        {offline(emptied, pt.Definition), "blocker rejected", `spec.size.*"null"`},
		"the old side has it":    {offline(edited(null, "name: gadget", "name: gadget, labels: {a: b}"), pt.Definition), "", ""},
		"a table is emptied":     {offline(edited(pt.Gadget, "size: 5", ""), pt.Definition), "blocker rejected", `spec.*"null"`},
		"an atomic one is":       {offline(edited(pt.Gadget, "size: 5", ""), pt.Edit(pt.Definition, "properties: {size", "x-kubernetes-map-type: atomic, properties: {size")), "", ""},
		"defaults hold the spec": {offline(edited(pt.Gadget, "{size: 5}", "null"), withDefault), "", ""},
	})
}

func TestPoliciesSeeWhatTheServerFillsIn(t *testing.T) {
	const (
		ranges  = `{apiVersion: v1, kind: LimitRange, metadata: {name: l}, spec: {limits: [{type: Container, default: {memory: 1Gi}}]}}`
		class   = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: usual, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}}`
		claim   = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}`
		service = `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, ports: [{port: 80}]}}`
		limited = "object.spec.containers.all(c, has(c.resources.limits))"
	)
	under := func(object, resource, expression string, live ...string) pt.Scenario {
		policy := pt.Edit(rule, "UPDATE", "CREATE", "deployments", resource, "object.spec.replicas < 5", expression)
		return undried(created(object), append(live, policy, bound)...)
	}
	unlisted := under(barePod, "pods", limited)
	unlisted.Denied = docs("list limitranges")
	guard := pt.Edit(hook, "clientConfig", "sideEffects: None, admissionReviewVersions: [v1], clientConfig")
	judge(t, map[string]findingCase{
		"a LimitRange's limits":     {under(barePod, "pods", limited, ranges), "", ""},
		"there is none":             {under(barePod, "pods", limited), "blocker rejected", "too many"},
		"there may be one":          {unlisted, "warning rejected", "the limits that the cluster fills in"},
		"the default class":         {under(claim, "persistentvolumeclaims", "object.spec.storageClassName == 'usual'", class), "", ""},
		"which is forbidden":        {under(claim, "persistentvolumeclaims", "!has(object.spec.storageClassName)", class), "blocker rejected", ""},
		"a node port is wanted":     {under(service, "services", "object.spec.ports.all(p, has(p.nodePort))"), "", ""},
		"or forbidden":              {under(service, "services", "object.spec.ports.all(p, !has(p.nodePort))"), "blocker rejected", ""},
		"or must be high":           {under(service, "services", "object.spec.ports.all(p, p.nodePort > 31000)"), "warning rejected", "the nodePort that"},
		"or low":                    {under(service, "services", "object.spec.ports.all(p, p.nodePort < 31000)"), "note not-checked", "the nodePort that"},
		"a webhook is judged":       {under(guard, "validatingwebhookconfigurations", "false"), "blocker rejected", ""},
		"with its defaults":         {under(guard, "validatingwebhookconfigurations", "object.webhooks.all(w, w.timeoutSeconds == 10)"), "", ""},
		"a binding is not":          {under(pt.Edit(bound, "{name: few}", "{name: more}"), "validatingadmissionpolicybindings", "false"), "", ""},
		"no webhook is asked":       {undried(created(guard), pt.Edit(mutating("validatingwebhookconfigurations"), "name: guard}", "name: other}")), "", ""},
		"a quota counts the limit":  {undried(created(barePod), ranges, pt.Quota("limits.memory", "512Mi", "0")), "blocker rejected", "limits.memory to 1Gi"},
		"which fits":                {undried(created(barePod), ranges, pt.Quota("limits.memory", "1Gi", "0")), "", ""},
		"or may be lowered":         {undried(created(barePod), ranges, pt.Quota("limits.memory", "512Mi", "0"), mutating("pods")), "warning rejected", "changes it to fit"},
		"a pod is one all the same": {undried(created(barePod), pt.Quota("pods", "0", "0"), mutating("pods")), "blocker rejected", ""},
		"a quota counts the class":  {undried(created(claim), class, pt.Quota("usual.storageclass.storage.k8s.io/requests.storage", "1Gi", "0")), "blocker rejected", "usual"},
	})
}

func TestAWebhookMayMendARefusal(t *testing.T) {
	small := pt.Edit(pt.Definition, "{type: integer}", "{type: integer, x-kubernetes-validations: [{rule: self < 3}]}")
	unchanged := pt.Scenario{From: docs(migration), To: docs(migration)}
	judge(t, map[string]findingCase{
		"a CRD's rule":             {undried(created(pt.Gadget), small, mutating("gadgets")), "warning rejected", "changes it to fit"},
		"it is for another kind":   {undried(created(pt.Gadget), small, mutating("pods")), "blocker rejected", ""},
		"a wrong value":            {undried(edited(web, "replicas: 2", "replicas: -1"), mutating("deployments")), "warning rejected", "changes it to fit"},
		"what cannot be read":      {undried(created(pt.Edit(web, "replicas: 2", "replicas: two")), mutating("deployments")), "blocker rejected", ""},
		"an image that it rewrote": {undried(unchanged, pt.Edit(migration, "c:1", "mirror/c:1"), mutating("jobs")), "warning immutable-field", "changes it to fit"},
		"one that the chart does":  {undried(edited(migration, "c:1", "c:2"), mutating("jobs")), "blocker immutable-field", ""},
	})
}

func TestRulesOfTheServersVersion(t *testing.T) {
	const baseline = `{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: baseline}}}`
	probed := pt.Scenario{From: docs(baseline), To: docs(baseline, pt.Edit(barePod, "image: c", "image: c, livenessProbe: {tcpSocket: {host: a, port: 80}}"))}
	const named = "Never, hostnameOverride: x,"
	gated, newer := edited(migration, "Never,", named), created(pt.Edit(migration, "Never,", named))
	assumed := applied(onKubernetes("v1.33.0", newer))
	assumed.EditSides = func(_, to *side.Side) { to.KubeVersionAssumed = true }
	judge(t, map[string]findingCase{
		"a check of Pod Security": {onKubernetes("v1.34.0", probed), "blocker rejected", "PodSecurity"},
		"that is still to come":   {onKubernetes("v1.33.0", probed), "", ""},
		"a gate is on":            {onKubernetes("v1.35.0", gated), "blocker immutable-field", "hostnameOverride"},
		"or off":                  {onKubernetes("v1.34.0", gated), "", ""},
		"or on in this cluster":   {undried(edited(pt.Edit(migration, "Never,", named), "Override: x", "Override: z")), "blocker immutable-field", "hostnameOverride"},
		"beside another change":   {onKubernetes("v1.34.0", edited(migration, "Never,", named, "c:1", "c:2")), "blocker immutable-field", "image"},
		"a field is too new":      {onKubernetes("v1.33.0", newer), "warning not-applied", `"spec.template.spec.hostnameOverride"`},
		"for an apply":            {applied(onKubernetes("v1.33.0", newer)), "blocker rejected", "hostnameOverride"},
		"or is known":             {applied(onKubernetes("v1.34.0", newer)), "", ""},
		"or may be":               {assumed, "", ""},
	})
}

func TestFieldsThatTheServerKeeps(t *testing.T) {
	const (
		headless = `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {clusterIP: None, ports: [{port: 80}]}}`
		account  = `{apiVersion: v1, kind: ServiceAccount, metadata: {name: runner}}`
	)
	running := func(fields string) string { return pt.Edit(web, "spec: {containers", "spec: {"+fields+", containers") }
	named, both := running("serviceAccountName: runner"), running("serviceAccountName: runner, serviceAccount: runner")
	offline := func(from, to []string) pt.Scenario { return pt.Scenario{Offline: true, From: from, To: to} }
	newImage := pt.Edit(web, "web:1", "web:2")
	replaced := offline(docs(named), docs(web))
	replaced.Flags.ForceReplace = true
	judgeInEveryMode(t, map[string]findingCase{
		"headless":           {undried(edited(headless, "clusterIP: None, ", "")), "warning not-applied", "spec.clusterIP.*stays headless"},
		"and stays so":       {edited(headless, "80", "81"), "", ""},
		"a node port":        {undried(edited(pt.NodePort, ", nodePort: 30001", "")), "warning not-applied", "nodePort"},
		"goes with its type": {edited(pt.NodePort, ", nodePort: 30001", "", "NodePort,", "ClusterIP,"), "", ""},
	})
	judge(t, map[string]findingCase{
		"an account":        {offline(docs(named), docs(newImage)), "warning not-applied, note restarts", "serviceAccountName"},
		"which leaves":      {offline(docs(account, named), docs(newImage)), "warning missing-reference, warning not-applied, note restarts", "runner, which leaves"},
		"and is live":       {undried(pt.Scenario{From: docs(account, named), To: docs(web)}, both), "warning missing-reference, warning not-applied", "runner, which leaves"},
		"another is named":  {offline(docs(named), docs(running("serviceAccountName: default"))), "note restarts", ""},
		"both fields leave": {offline(docs(both), docs(web)), "note restarts", ""},
		"it is replaced":    {replaced, "note restarts", ""},
	})
}
