package check_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
)

const (
	web = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2, selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1", resources: {requests: {cpu: 1}}}]}}}}`
	database = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {serviceName: db, selector: {matchLabels: {app: db}},
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: "db:16.3", volumeMounts: [{name: data, mountPath: /data}]},
  {name: metrics, image: "exporter:1.0"}]}},
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}`
	migration = `{apiVersion: batch/v1, kind: Job, metadata: {name: migrate}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: "c:1"}]}}}}`
	login     = `{apiVersion: v1, kind: Secret, metadata: {name: login}, data: {user: YQ==, password: Yg==}}`
	rule      = `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: few}, spec: {matchConstraints: {resourceRules: [
  {apiGroups: ["*"], apiVersions: ["*"], operations: [UPDATE], resources: [deployments]}]}, validations: [{expression: "object.spec.replicas < 5", message: too many}]}}`
	bound = `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: few}, spec: {policyName: few, validationActions: [Deny]}}`
	hook  = `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: guard}, webhooks: [{name: guard.example.com,
  clientConfig: {url: "https://guard.example.com"}, rules: [{apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: [deployments, gadgets]}]}]}`
)

// asReader returns the scenario with credentials that write nothing.
func asReader(s pt.Scenario) pt.Scenario {
	for _, resource := range []string{"secrets", "configmaps", "deployments", "statefulsets", "jobs", "gadgets", "pods", "persistentvolumeclaims"} {
		s.Denied = append(s.Denied, "create "+resource, "patch "+resource)
	}
	return s
}

func edited(document string, pairs ...string) pt.Scenario {
	return pt.Scenario{From: docs(document), To: docs(pt.Edit(document, pairs...))}
}

func among(s pt.Scenario, live ...string) pt.Scenario {
	s.Live = append(s.Live, live...)
	return asReader(s)
}

// judgeInEveryMode takes each case as a reader, as a plain comparison, and with no cluster.
func judgeInEveryMode(t *testing.T, cases map[string]findingCase) {
	all := map[string]findingCase{}
	for name, c := range cases {
		reader, plain, offline := c, c, c
		reader.Scenario, plain.Plain, offline.Offline = asReader(c.Scenario), true, true
		all[name+", as a reader"], all[name+", plain"], all[name+", offline"] = reader, plain, offline
	}
	judge(t, all)
}

func TestWhatNeedsNoRequest(t *testing.T) {
	needs := pt.Edit(web, `image: "web:1"`, `image: "web:1", env: [{name: A, valueFrom: {secretKeyRef: {name: login, key: password}}}]`)
	certificate := `{apiVersion: example.com/v1, kind: Gadget, metadata: {name: issued}, spec: {secretName: login}}`
	clearing := docs(pt.Hook(pt.Edit(pt.Job, "{serviceAccountName: job}", "{serviceAccountName: job, restartPolicy: Never, containers: [{name: c, image: c}]}"), "pre-upgrade"))
	rights := docs(pt.Role, pt.Binding, `{apiVersion: v1, kind: ServiceAccount, metadata: {name: job}}`)
	twice := pt.Edit(web, `image: "web:1"`, `image: "web:1", env: [{name: A, value: a}, {name: A, value: b}]`)
	judgeInEveryMode(t, map[string]findingCase{
		"a selector":           {edited(web, "app: web", "app: site"), "blocker immutable-field, note restarts", "spec.selector.matchLabels.app"},
		"a claim template":     {edited(database, "1Gi", "2Gi"), "blocker immutable-field", `volumeClaimTemplates\[0\].spec.resources.requests.storage.*--cascade=orphan`},
		"another spelling":     {edited(database, "1Gi", "'1073741824'", "accessModes", "volumeMode: Filesystem, accessModes"), "", ""},
		"a Job":                {edited(migration, "c:1", "c:2"), "blocker immutable-field", "image"},
		"a hook is made anew":  {edited(pt.Hook(migration, "pre-upgrade"), "c:1", "c:2"), "", ""},
		"a Job may delete it":  {pt.Scenario{From: append(docs(migration), rights...), To: append(append(clearing, pt.Edit(migration, "c:1", "c:2")), rights...)}, "warning immutable-field", "Job shop/job"},
		"a Secret's type":      {edited(login, " data:", " type: example.com/a, data:"), "blocker immutable-field", "type: field is immutable"},
		"a label":              {edited(pt.ConfigMap, "name: config", "name: config, labels: {a: b/c}"), "blocker rejected", "metadata.labels"},
		"a name":               {pt.Scenario{To: docs(pt.Edit(pt.ConfigMap, "config", "Config"))}, "blocker rejected", "metadata.name"},
		"a role's name":        {pt.Scenario{To: docs(pt.Edit(pt.Role, "name: role", "name: 'Shop:Role'"))}, "", ""},
		"a number for text":    {edited(pt.ConfigMap, "blue", "5"), "blocker rejected", "cannot unmarshal number"},
		"an unknown field":     {edited(pt.ConfigMap, " data:", " made: up, data:"), "warning not-applied", "made"},
		"one variable twice":   {pt.Scenario{To: docs(twice)}, "", ""},
		"and on the server":    {pt.Scenario{Helm: "v4.2.0", To: docs(twice)}, "blocker rejected", "server-side apply"},
		"a Secret leaves":      {pt.Scenario{From: docs(login, needs), To: docs(needs)}, "warning missing-reference", "Secret login, which leaves the release"},
		"its key does":         {pt.Scenario{From: docs(login, needs), To: docs(pt.Edit(login, ", password: Yg==", ""), needs)}, "warning missing-reference", "key password"},
		"another key does":     {pt.Scenario{From: docs(login, needs), To: docs(pt.Edit(login, "user: YQ==, ", ""), needs)}, "", ""},
		"it is optional":       {pt.Scenario{From: docs(login, pt.Edit(needs, "key:", "optional: true, key:")), To: docs(pt.Edit(needs, "key:", "optional: true, key:"))}, "warning stale-config", ""},
		"an operator makes it": {pt.Scenario{From: docs(login, needs), To: docs(needs, certificate), Live: docs(pt.Edit(pt.Definition, "size: {type: integer}", "secretName: {type: string}"))}, "", ""},
		"a major version":      {edited(database, "db:16.3", "mirror.example.com:5000/db:17.0-alpine"), "warning version-jump, note restarts", "from 16.3 to 17.0-alpine"},
		"a lower version":      {edited(database, "db:16.3", "db:16.2"), "warning version-jump, note restarts", "goes down"},
		"a patch, a sidecar":   {edited(database, "db:16.3", "db:16", "exporter:1.0", "exporter:2.0"), "note restarts", ""},
		"no volume":            {edited(web, "web:1", "web:2"), "note restarts", ""},
		"a field is required":  {edited(pt.Definition, "properties: {size", "required: [size], properties: {size"), "warning crd-breaking", "spec.size becomes required"},
		"with a default":       {edited(pt.Definition, "properties: {size: {", "required: [size], properties: {size: {default: 1, "), "", ""},
		"another type":         {edited(pt.Definition, "integer", "string"), "warning crd-breaking", "from integer to string"},
		"a list of values":     {edited(pt.Edit(pt.Definition, "integer", "integer, enum: [1, 2]"), "[1, 2]", "[1, 3]"), "warning crd-breaking", "no longer takes 2"},
		"a wider bound":        {edited(pt.Edit(pt.Definition, "integer", "integer, maximum: 1"), "maximum: 1", "maximum: 2.5"), "", ""},
		"an odd node port":     {edited(pt.NodePort, "30001", "80"), "warning rejected", "--service-node-port-range"},
	})
}

func TestTheClustersPolicies(t *testing.T) {
	many, few := edited(web, "replicas: 2", "replicas: 9"), edited(web, "replicas: 2", "replicas: 3")
	withParams := pt.Edit(rule, "spec: {match", "spec: {paramKind: {apiVersion: v1, kind: ConfigMap}, match", "< 5", "< int(params.data.most)")
	paramsBound := pt.Edit(bound, "policyName", "paramRef: {name: limits, parameterNotFoundAction: Deny}, policyName")
	limits := `{apiVersion: v1, kind: ConfigMap, metadata: {name: limits}, data: {most: "5"}}`
	noDeletes := pt.Edit(rule, "UPDATE", "DELETE", "object.spec.replicas < 5", "oldObject.spec.replicas == 0")
	mutating := pt.Edit(hook, "Validating", "Mutating")
	unlisted := many
	unlisted.Denied = docs("list validatingadmissionpolicies")
	judge(t, map[string]findingCase{
		"refuses":              {among(many, rule, bound), "blocker rejected", "'few' denied request: too many"},
		"admits":               {among(few, rule, bound), "", ""},
		"has no binding":       {among(many, rule), "", ""},
		"only warns":           {among(many, rule, pt.Edit(bound, "Deny", "Warn")), "warning api-warning", "too many"},
		"is for elsewhere":     {among(many, rule, pt.Edit(bound, "policyName", "matchResources: {namespaceSelector: {matchLabels: {team: a}}}, policyName")), "", ""},
		"sees defaults":        {among(few, pt.Edit(rule, "replicas < 5", "revisionHistoryLimit == 10"), bound), "", ""},
		"fails to evaluate":    {among(few, pt.Edit(rule, "replicas < 5", "made == 1"), bound), "blocker rejected", "no such key"},
		"and ignores that":     {among(few, pt.Edit(rule, "replicas < 5", "made == 1", "spec: {", "spec: {failurePolicy: Ignore, "), bound), "", ""},
		"by its parameters":    {among(many, withParams, paramsBound, limits), "blocker rejected", "too many"},
		"which admit":          {among(few, withParams, paramsBound, limits), "", ""},
		"which are missing":    {among(few, withParams, paramsBound), "blocker rejected", "no params found"},
		"asks who deploys":     {among(many, pt.Edit(rule, "object.spec.replicas < 5", "request.userInfo.username == 'ci'"), bound), "note not-checked", "few hangs on who deploys"},
		"a mutation may mend":  {among(many, rule, bound, mutating), "warning rejected", "the webhook guard.example.com changes it"},
		"the server has said":  {pt.Scenario{From: many.From, To: many.To, Live: docs(rule, bound)}, "", ""},
		"comes with a release": {pt.Scenario{From: many.From, To: many.To, Earlier: &pt.Scenario{To: docs(rule, bound)}}, "blocker rejected", "too many"},
		"cannot be listed":     {asReader(unlisted), "note not-checked", "may not list the cluster's webhooks or policies"},
		"a deletion":           {pt.Scenario{Helm: "v4.2.0", From: docs(web), Live: docs(noDeletes, bound)}, "blocker rejected", "Its deletion will be refused.*policy=keep"},
		"which Helm 3 ignores": {pt.Scenario{From: docs(web), Live: docs(noDeletes, bound)}, "warning rejected, warning orphan", ""},
		"but no uninstall":     {pt.Scenario{Command: "uninstall", From: docs(web), Live: docs(noDeletes, bound)}, "blocker rejected", ""},
		"a webhook is left":    {among(few, hook), "note not-checked", "webhook guard.example.com was not asked about: Deployment shop/web"},
		"for another kind":     {among(edited(pt.ConfigMap, "blue", "red"), hook), "", ""},
		"and has no server":    {among(few, pt.Edit(hook, `url: "https://guard.example.com"`, "service: {namespace: shop, name: guard}")), "blocker rejected", "does not exist"},
	})
}

func TestCustomResourcesWithoutADryRun(t *testing.T) {
	frozen := pt.Edit(pt.Definition, "{type: integer}", "{type: integer, x-kubernetes-validations: [{rule: self >= oldSelf}]}")
	required := pt.Edit(pt.Definition, "properties: {size", "required: [size], properties: {size")
	lacking := edited(pt.Gadget, "size: 5", "")
	offline := func(s pt.Scenario, crds string) pt.Scenario {
		s.Offline, s.OldCRDs, s.CRDs = true, docs(crds), docs(crds)
		return s
	}
	judge(t, map[string]findingCase{
		"a wrong type":      {among(edited(pt.Gadget, "5", "large"), pt.Definition), "blocker rejected", "must be of type integer"},
		"a right one":       {among(edited(pt.Gadget, "5", "6"), frozen), "", ""},
		"a transition":      {among(edited(pt.Gadget, "5", "4"), frozen), "blocker immutable-field", "oldSelf"},
		"a missing field":   {among(lacking, required), "blocker rejected", "Required"},
		"with a default":    {among(lacking, pt.Edit(required, "integer", "integer, default: 1")), "", ""},
		"and a webhook":     {among(lacking, required, pt.Edit(hook, "Validating", "Mutating")), "warning rejected", "changes it to fit"},
		"no CRD is read":    {asReader(pt.Scenario{To: docs(pt.Gadget), Denied: docs("get customresourcedefinitions")}), "note not-checked", "may not read CRDs"},
		"by the chart's":    {offline(edited(pt.Gadget, "5", "4"), frozen), "blocker immutable-field", ""},
		"which it fits":     {offline(edited(pt.Gadget, "5", "6"), frozen), "", ""},
		"no CRD is known":   {pt.Scenario{Offline: true, To: docs(pt.Gadget)}, "", ""},
		"it comes with it":  {pt.Scenario{Offline: true, From: docs(), To: docs(pt.Definition, pt.Gadget)}, "blocker crd-order", ""},
		"crds/ has changed": {pt.Scenario{Offline: true, From: docs(), OldCRDs: docs(pt.Definition), CRDs: docs(frozen)}, "warning crd-not-upgraded", ""},
	})
}

func TestPods(t *testing.T) {
	const restricted = `{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: restricted}}}`
	const ranges = `{apiVersion: v1, kind: LimitRange, metadata: {name: l}, spec: {limits: [{type: Container, default: {cpu: 2}}]}}`
	newImage, more := edited(web, "web:1", "web:2"), edited(web, "replicas: 2", "replicas: 4")
	needing := func(document, what string) string { return pt.Edit(document, "{name: c, ", "{name: c, "+what+", ") }
	needsLogin := needing(migration, "envFrom: [{secretRef: {name: login}}]")
	maker := pt.Hook(pt.Edit(needing(migration, "args: [create, secret, generic, login]"), "migrate", "maker"), "post-install")
	judge(t, map[string]findingCase{
		"Pod Security":        {among(newImage, restricted), "warning pods-refused, note restarts", "violates PodSecurity"},
		"no pod is made":      {among(edited(web, "replicas: 2", "replicas: 1"), restricted), "", ""},
		"a hook's Job":        {among(pt.Scenario{To: docs(pt.Hook(migration, "pre-install"))}, restricted), "warning pods-refused", "times out"},
		"a bare pod":          {among(pt.Scenario{To: docs(`{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: c}]}}`)}, restricted), "blocker rejected", "PodSecurity"},
		"a quota":             {among(more, pt.Quota("requests.cpu", "3", "2")), "warning pods-refused", "requests.cpu to 4"},
		"with room":           {among(more, pt.Quota("requests.cpu", "4", "2")), "", ""},
		"none to surge":       {among(newImage, pt.Quota("pods", "2", "2")), "warning pods-refused, note restarts", "before it stops an old one"},
		"it need not surge":   {among(edited(pt.Edit(web, "replicas: 2", "replicas: 4"), "web:1", "web:2"), pt.Quota("pods", "4", "4")), "note restarts", ""},
		"a limit is demanded": {among(more, pt.Quota("limits.cpu", "9", "0")), "warning pods-refused", "specify limits.cpu"},
		"and defaulted":       {among(more, pt.Quota("limits.cpu", "9", "4"), ranges), "", ""},
		"no such Secret":      {among(pt.Scenario{To: docs(needsLogin)}), "warning missing-reference", "does not exist"},
		"it is live":          {among(pt.Scenario{To: docs(needsLogin)}, login), "", ""},
		"a hook makes it":     {among(pt.Scenario{To: docs(needsLogin, maker)}), "", ""},
		"it comes too late":   {among(pt.Scenario{To: docs(login, pt.Hook(needsLogin, "pre-install"))}), "warning missing-reference", "only after this hook"},
		"it comes in time":    {among(pt.Scenario{To: docs(login, pt.Hook(needsLogin, "post-install"))}), "", ""},
	})
}

func TestAPIs(t *testing.T) {
	const old = `{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 1}}`
	current := pt.Edit(old, "v1beta1", "v1")
	offline := func(kubernetes, target string, from, to []string) pt.Scenario {
		return pt.Scenario{Offline: true, Kubernetes: kubernetes, From: from, To: to, Checks: deploy.Checks{Admission: deploy.Admission{TargetKubeVersion: target}}}
	}
	judge(t, map[string]findingCase{
		"removed":         {offline("v1.25.0", "", docs(), docs(old)), "blocker api-removed", "from 1.25 on; policy/v1 replaces it"},
		"still served":    {offline("v1.24.9", "", docs(), docs(old)), "", ""},
		"in the old side": {offline("v1.25.0", "", docs(old), docs(current)), "warning stored-api-removed", "mapkubeapis"},
		"in the target":   {offline("v1.24.0", "1.25", docs(), docs(old)), "warning api-deprecated", "policy/v1 replaces it"},
		"and stored":      {offline("v1.24.0", "1.25", docs(old), docs(current)), "warning api-deprecated", "The old release.*before the cluster is upgraded"},
		"all is current":  {offline("v1.24.0", "1.37", docs(current), docs(current)), "", ""},
	})
}

func TestOwnPolicies(t *testing.T) {
	under := func(s pt.Scenario, text string) pt.Scenario {
		path := filepath.Join(t.TempDir(), "policy.yaml")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		var err error
		s.Policies, err = admission.ReadPolicies([]string{path})
		require.NoError(t, err)
		s.Offline = true
		return s
	}
	many := edited(web, "replicas: 2", "replicas: 9")
	in := func(selector string) string {
		return rule + "\n---\n" + pt.Edit(bound, "policyName", "matchResources: {namespaceSelector: {matchLabels: {"+selector+"}}}, policyName")
	}
	judge(t, map[string]findingCase{
		"no binding denies":  {under(many, rule), "blocker policy", "The policy few refuses it: too many"},
		"it passes":          {under(edited(web, "replicas: 2", "replicas: 3"), rule), "", ""},
		"nothing changes":    {under(pt.Scenario{From: many.To, To: many.To}, rule), "", ""},
		"it only warns":      {under(many, rule+"\n---\n"+pt.Edit(bound, "Deny", "Warn")), "warning policy", ""},
		"a deletion":         {under(pt.Scenario{From: docs(web)}, pt.Edit(rule, "UPDATE", "DELETE", "object.", "oldObject.", "< 5", "== 0")), "blocker policy", "its deletion"},
		"a computed message": {under(many, pt.Edit(rule, "message: too many", `messageExpression: "object.metadata.name + ' is large'"`)), "blocker policy", "web is large"},
		"this namespace":     {under(many, in("kubernetes.io/metadata.name: shop")), "blocker policy", ""},
		"another namespace":  {under(many, in("kubernetes.io/metadata.name: lab")), "", ""},
		"unknown labels":     {under(many, in("team: a")), "warning policy", "labels of its namespace"},
	})
}

func TestTheOldSideIsNotAlwaysWhatIsLive(t *testing.T) {
	offline := func(s pt.Scenario) pt.Scenario { s.Offline = true; return s }
	underHelm4 := func(s pt.Scenario) pt.Scenario { s.Helm, s.Offline = "v4.2.0", true; return s }
	expiring := edited(pt.Edit(migration, "spec: {template", "spec: {ttlSecondsAfterFinished: 60, template"), "c:1", "c:2")
	plain, gone := expiring, expiring
	plain.Plain, gone.Gone = true, docs("migrate")
	recreated := edited(web, "replicas: 2", "replicas: 2, strategy: {type: Recreate}")
	moved := pt.Scenario{From: docs(), OldCRDs: docs(pt.Definition), To: docs(pt.Definition)}
	with := func(s pt.Scenario, flags deploy.Flags) pt.Scenario { s.Flags = flags; return s }
	judge(t, map[string]findingCase{
		"a Job that expires":       {offline(expiring), "warning immutable-field", "ttlSecondsAfterFinished"},
		"and was not looked for":   {plain, "warning immutable-field", "ttlSecondsAfterFinished"},
		"is still there":           {asReader(expiring), "blocker immutable-field", ""},
		"or is gone":               {asReader(gone), "", ""},
		"Recreate is applied":      {underHelm4(recreated), "blocker immutable-field", "rollingUpdate"},
		"or patched":               {offline(recreated), "", ""},
		"OnDelete is patched":      {offline(edited(database, "serviceName: db", "serviceName: db, updateStrategy: {type: OnDelete}")), "blocker immutable-field", "rollingUpdate"},
		"crds/ to templates":       {offline(moved), "blocker not-owned", "label customresourcedefinition"},
		"which is taken over":      {with(offline(moved), deploy.Flags{TakeOwnership: true}), "", ""},
		"or was never installed":   {with(offline(moved), deploy.Flags{SkipCRDs: true}), "", ""},
		"a hook to the manifest":   {offline(pt.Scenario{From: docs(pt.Hook(pt.ConfigMap, "pre-install")), To: docs(pt.ConfigMap)}), "blocker not-owned", ""},
		"that has been deleted":    {offline(pt.Scenario{From: docs(pt.Hook(pt.ConfigMap, "pre-install", "hook-succeeded")), To: docs(pt.ConfigMap)}), "", ""},
		"or that may not have run": {offline(pt.Scenario{From: docs(pt.Hook(pt.ConfigMap, "pre-upgrade")), To: docs(pt.ConfigMap)}), "", ""},
	})
}
