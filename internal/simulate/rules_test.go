package simulate_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
)

// ruleCase wants, for each write that does not simply pass, its name and "fails", "may-fail" or "unchecked".
type ruleCase struct {
	pt.Scenario
	want string
}

const record = "sh.helm.release.v1.r."

func judge(t *testing.T, cases map[string]ruleCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			o := run(t, c.Scenario)
			var verdicts []string
			for _, one := range o.Outcomes {
				name := strings.TrimPrefix(one.Object().Name, record)
				_, excused := simulate.FactOf[simulate.Excused](&one)
				switch {
				case one.Failure.Certain():
					verdicts = append(verdicts, name+" fails")
				case one.Failure != nil:
					verdicts = append(verdicts, name+" may-fail")
				case excused:
					verdicts = append(verdicts, name+" unchecked")
				}
			}
			assert.Equal(t, c.want, strings.Join(verdicts, ", "))
		})
	}
}

func refuses(name string, code int32, message string) map[string]error {
	return map[string]error{name: pt.Refusal(code, message)}
}

func TestTheReleaseItself(t *testing.T) {
	config, namespace := docs(pt.ConfigMap), `{apiVersion: v1, kind: Namespace, metadata: {name: shop}}`
	judge(t, map[string]ruleCase{
		"all is well":            {pt.Scenario{To: config}, ""},
		"no namespace":           {pt.Scenario{To: config, Gone: docs("shop")}, "v1 fails, config unchecked"},
		"and no server checks":   {pt.Scenario{To: config, Gone: docs("shop"), Plain: true}, "v1 fails"},
		"helmfile may create it": {pt.Scenario{Gone: docs("shop"), Plain: true, Flags: deploy.Flags{AllowUnreleased: true}}, ""},
		"Helm creates it":        {pt.Scenario{Gone: docs("shop"), Plain: true, Flags: deploy.Flags{CreateNamespace: true}}, ""},
		"and the chart too":      {pt.Scenario{To: docs(namespace), Gone: docs("shop"), Plain: true, Flags: deploy.Flags{CreateNamespace: true}}, "shop fails"},
		"terminating":            {pt.Scenario{From: config, To: config, Live: docs(pt.Edit(namespace, "shop", "shop, deletionTimestamp: now"))}, "v2 fails"},
		"invalid label":          {pt.Scenario{Plain: true, Flags: deploy.Flags{Labels: map[string]string{"a": "b/c"}}}, "v1 fails"},
		"a reader's record":      {pt.Scenario{To: config, Denied: docs("create secrets", "create configmaps")}, ""},
	})
}

func TestCollisions(t *testing.T) {
	twice, before := pt.Hook(pt.ConfigMap, "pre-install,post-install", "hook-failed"), pt.Hook(pt.ConfigMap, "pre-upgrade")
	list := `{apiVersion: v1, kind: List, items: [` + pt.ConfigMap + `]}`
	unknown := map[string][]string{"config": {`unknown field "a"`}}
	judge(t, map[string]ruleCase{
		"a hook meets itself":         {pt.Scenario{To: docs(twice)}, "config fails"},
		"unless it is applied":        {pt.Scenario{Helm: helm4, To: docs(twice)}, ""},
		"or deleted in between":       {pt.Scenario{To: docs(pt.Edit(twice, "failed", "succeeded"))}, ""},
		"a hook takes a new name":     {pt.Scenario{From: docs(), To: docs(before, pt.ConfigMap)}, "config fails"},
		"a hook takes a stored name":  {pt.Scenario{From: docs(pt.ConfigMap), To: docs(before, pt.ConfigMap)}, ""},
		"a later Helm patches it":     {pt.Scenario{Helm: helm4, From: docs(), To: docs(before, pt.ConfigMap)}, ""},
		"a rollback meets an object":  {pt.Scenario{Command: "rollback", From: docs(), To: docs(pt.ConfigMap), Live: docs(pt.ConfigMap)}, "config fails"},
		"an unknown field in a list":  {pt.Scenario{To: docs(list), Warnings: unknown}, "config fails"},
		"an unknown field outside it": {pt.Scenario{To: docs(pt.ConfigMap), Warnings: unknown}, ""},
		"a name is needed":            {pt.Scenario{To: docs(pt.Edit(pt.ConfigMap, "name: config", "generateName: a"))}, " fails"},
	})
}

func TestAllocations(t *testing.T) {
	other, moved := pt.Edit(pt.NodePort, "name: web", "name: other"), pt.Edit(pt.NodePort, "30001", "30002")
	taken := refuses("other", 422, "provided port is already allocated")
	addressed := pt.Edit(pt.NodePort, "type: NodePort", "clusterIP: 10.0.0.9")
	judge(t, map[string]ruleCase{
		"twice":                      {pt.Scenario{To: docs(pt.NodePort, other)}, "other fails"},
		"given up first":             {pt.Scenario{From: docs(pt.NodePort), To: docs(moved, other), Refusals: taken}, "other unchecked"},
		"given up afterwards":        {pt.Scenario{From: docs(pt.NodePort), To: docs(other), Refusals: taken}, "other fails"},
		"another change is no cure":  {pt.Scenario{From: docs(pt.NodePort), To: docs(pt.Edit(pt.NodePort, "80", "81"), other), Refusals: taken}, "other fails"},
		"an address in the cluster":  {pt.Scenario{To: docs(addressed), Live: docs(pt.Edit(addressed, "name: web", "name: x, namespace: y"))}, "web fails"},
		"its own address":            {pt.Scenario{From: docs(addressed), To: docs(addressed)}, ""},
		"an earlier release takes":   {pt.Scenario{To: docs(other), Earlier: &pt.Scenario{To: docs(pt.NodePort)}}, "other fails"},
		"an earlier release frees":   {pt.Scenario{To: docs(other), Earlier: &pt.Scenario{From: docs(pt.NodePort)}, Refusals: taken}, "other unchecked"},
		"an unordered release frees": {pt.Scenario{To: docs(other), Earlier: &pt.Scenario{From: docs(pt.NodePort)}, Unordered: true, Refusals: taken}, "other may-fail"},
	})
}

func TestQuotas(t *testing.T) {
	second, room := pt.Edit(pt.ConfigMap, "config", "second"), docs(pt.Quota("configmaps", "2", "1"))
	two := docs(pt.ConfigMap, second)
	judge(t, map[string]ruleCase{
		"one fits":            {pt.Scenario{To: docs(pt.ConfigMap), Live: room}, ""},
		"two do not":          {pt.Scenario{To: two, Live: room}, "second fails"},
		"one exists":          {pt.Scenario{From: docs(pt.ConfigMap), To: two, Live: room}, ""},
		"a hook counts":       {pt.Scenario{To: docs(pt.Hook(pt.ConfigMap, "pre-install"), second), Live: room}, "second fails"},
		"and is given back":   {pt.Scenario{To: docs(pt.Hook(pt.ConfigMap, "pre-install", "hook-succeeded"), second), Live: room}, "second may-fail"},
		"the limit is raised": {pt.Scenario{From: room, To: append(docs(pt.Quota("configmaps", "3", "1")), two...)}, "second may-fail"},
		"a claim grows":       {pt.Scenario{From: docs(pt.Claim), To: docs(pt.Edit(pt.Claim, "1Gi", "3Gi")), Live: docs(pt.Quota("requests.storage", "2Gi", "1Gi"))}, "data fails"},
		"across releases":     {pt.Scenario{To: docs(second), Live: room, Earlier: &pt.Scenario{To: docs(pt.ConfigMap)}}, "second fails"},
		"an earlier one frees": {pt.Scenario{
			To: docs(second), Live: docs(pt.Quota("configmaps", "1", "1")), Earlier: &pt.Scenario{From: docs(pt.ConfigMap)}, Refusals: refuses("second", 403, "exceeded quota: room, requested"),
		}, "second unchecked"},
		"the record":  {pt.Scenario{From: docs(), Live: docs(pt.Quota("secrets", "2", "2"))}, "v2 fails"},
		"and pruning": {pt.Scenario{From: docs(), Live: docs(pt.Quota("secrets", "2", "2")), Flags: deploy.Flags{HistoryMax: 2}}, "v2 may-fail"},
	})
}

func TestWebhooks(t *testing.T) {
	const webhook = `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: hook}, webhooks: [{name: a.b.c, failurePolicy: Fail,
  clientConfig: {service: {namespace: shop, name: web}}, rules: [{operations: [CREATE], apiGroups: ["*"], apiVersions: ["*"], resources: [gadgets, ingresses]}]}]}`
	const slice = `{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: s, labels: {kubernetes.io/service-name: web}}, endpoints: [{}]}`
	const ingress = `{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: old}, spec: {rules: [{host: a}]}}`
	dead := refuses("gadget", 500, `failed calling webhook "a.b.c": Post "https://web.shop.svc:443/"`)
	hostTaken, newIngress := refuses("new", 400, `admission webhook "x" denied the request: host "a" is taken`), pt.Edit(ingress, "old", "new")
	gadget := docs(pt.Gadget)
	judge(t, map[string]ruleCase{
		"no Service":                 {pt.Scenario{To: docs(webhook, pt.Gadget)}, "gadget may-fail"},
		"from an earlier release":    {pt.Scenario{To: gadget, Earlier: &pt.Scenario{To: docs(webhook)}}, "gadget fails"},
		"which brings the server":    {pt.Scenario{To: gadget, Earlier: &pt.Scenario{To: docs(pt.NodePort, pt.Deployment, webhook)}}, ""},
		"the server is not ready":    {pt.Scenario{To: docs(pt.NodePort, pt.Deployment, webhook, pt.Gadget)}, "gadget may-fail"},
		"the server runs":            {pt.Scenario{To: docs(webhook, pt.Gadget), Live: docs(pt.NodePort, slice)}, ""},
		"it is ignored":              {pt.Scenario{To: docs(pt.Edit(webhook, "Fail", "Ignore"), pt.Gadget)}, ""},
		"it is about other objects":  {pt.Scenario{To: docs(webhook, pt.ConfigMap)}, ""},
		"a dead one stays":           {pt.Scenario{From: docs(webhook), To: docs(pt.Annotated(webhook, "a: b"), pt.Gadget), Refusals: dead}, "gadget fails"},
		"a dead one is ignored":      {pt.Scenario{From: docs(webhook), To: docs(pt.Edit(webhook, "Fail", "Ignore"), pt.Gadget), Refusals: dead}, "gadget may-fail"},
		"a dead one gets its server": {pt.Scenario{To: docs(pt.NodePort, pt.Deployment, pt.Gadget), Refusals: dead}, "gadget may-fail"},
		"a host is given up":         {pt.Scenario{From: docs(ingress), To: docs(pt.Edit(ingress, "host: a", "host: b"), newIngress), Refusals: hostTaken}, "new may-fail"},
		"a host is kept":             {pt.Scenario{From: docs(ingress), To: docs(pt.Annotated(ingress, "a: b"), newIngress), Refusals: hostTaken}, "new fails"},
	})
}

func TestEarlierWrites(t *testing.T) {
	const (
		pod        = `{apiVersion: v1, kind: Pod, metadata: {name: pod}, spec: {hostNetwork: true, containers: [{name: c, image: c}]}}`
		namespace  = `{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: privileged}}}`
		class      = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, allowVolumeExpansion: true}`
		account    = `{apiVersion: v1, kind: ServiceAccount, metadata: {name: runner}}`
		policy     = `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: rule}, spec: {failurePolicy: Fail}}`
		byRule     = "ValidatingAdmissionPolicy 'rule' with binding 'b' denied request"
		noAccount  = `error looking up service account shop/runner: serviceaccount "runner" not found`
		tooLarge   = `Gadget "gadget" is invalid: spec.size: should be less than or equal to 3`
		mayNotGrow = "the storageclass that provisions the pvc must support resize"
	)
	bounded := func(most string) string { return pt.Edit(pt.Definition, "integer}", "integer, maximum: "+most+"}") }
	baseline, grown := pt.Edit(namespace, "privileged", "baseline"), pt.Edit(pt.Claim, "1Gi", "2Gi")
	grants := refuses("role", 403, "user is attempting to grant RBAC permissions not currently held")
	byCEL := pt.Edit(pt.Definition, "integer}", "integer, x-kubernetes-validations: [{rule: self < 3}]}")
	judge(t, map[string]ruleCase{
		"a CRD widens":              {pt.Scenario{From: docs(bounded("3")), To: docs(bounded("9"), pt.Gadget), Refusals: refuses("gadget", 422, tooLarge)}, "gadget unchecked"},
		"a CRD widens too little":   {pt.Scenario{From: docs(bounded("3")), To: docs(bounded("4"), pt.Gadget), Refusals: refuses("gadget", 422, tooLarge)}, "gadget fails"},
		"a CRD cures no policy":     {pt.Scenario{From: docs(bounded("8")), To: docs(bounded("9"), pt.Gadget), Refusals: refuses("gadget", 422, byRule)}, "gadget fails"},
		"a CRD gains a rule":        {pt.Scenario{To: docs(pt.Gadget), Earlier: &pt.Scenario{From: docs(pt.Definition), To: docs(byCEL)}}, "gadget fails"},
		"about an unchanged field":  {pt.Scenario{From: docs(pt.Gadget), To: docs(pt.Annotated(pt.Gadget, "a: b")), Earlier: &pt.Scenario{From: docs(pt.Definition), To: docs(byCEL)}}, ""},
		"a version goes":            {pt.Scenario{From: docs(pt.Definition), To: docs(pt.Edit(pt.Definition, "served: true", "served: false"), pt.Gadget)}, "gadget may-fail"},
		"a namespace turns strict":  {pt.Scenario{From: docs(namespace), To: docs(baseline, pod), Live: docs(namespace)}, "pod may-fail"},
		"a namespace opens":         {pt.Scenario{From: docs(baseline), To: docs(namespace, pod), Live: docs(baseline), Refusals: refuses("pod", 403, "violates PodSecurity")}, "pod may-fail"},
		"a class allows growth":     {pt.Scenario{From: docs(pt.Claim), To: docs(class, grown), Refusals: refuses("data", 403, mayNotGrow)}, "data may-fail"},
		"another class does":        {pt.Scenario{From: docs(pt.Claim), To: docs(pt.Edit(class, "fast", "slow"), grown), Refusals: refuses("data", 403, mayNotGrow)}, "data fails"},
		"an account comes":          {pt.Scenario{To: docs(account, pod), Refusals: refuses("pod", 403, noAccount)}, "pod unchecked"},
		"only its namesake comes":   {pt.Scenario{To: docs(pt.Edit(pt.ConfigMap, "config", "runner"), pod), Refusals: refuses("pod", 403, noAccount)}, "pod fails"},
		"a policy changes":          {pt.Scenario{From: docs(policy), To: docs(pt.Edit(policy, "Fail}", "Ignore}"), pod), Refusals: refuses("pod", 422, byRule)}, "pod may-fail"},
		"the planner may not grant": {pt.Scenario{To: docs(pt.Role), Refusals: grants}, "role unchecked"},
		"nor may the deployer":      {pt.Scenario{To: docs(pt.Role), Refusals: grants, Checks: deploy.Checks{CheckPermissions: true}}, "role fails"},
		"a role cures no policy":    {pt.Scenario{To: docs(pt.Role, pt.Binding), Refusals: refuses("binding", 422, byRule)}, "binding fails"},
	})
}

func TestHookJobs(t *testing.T) {
	immutable := refuses("db", 422, "updates to statefulset spec are forbidden")
	from, larger, job := docs(pt.StatefulSet), pt.Edit(pt.StatefulSet, "1Gi", "2Gi"), pt.Hook(pt.Job, "pre-upgrade")
	early := func(document string) string {
		return pt.Annotated(document, "helm.sh/hook: pre-upgrade, helm.sh/hook-weight: '-1', helm.sh/hook-delete-policy: hook-succeeded")
	}
	rights := docs(pt.Role, pt.Binding)
	judge(t, map[string]ruleCase{
		"no rights":             {pt.Scenario{From: from, To: docs(larger, job), Refusals: immutable}, "db fails"},
		"rights in the cluster": {pt.Scenario{From: from, To: docs(larger, job), Refusals: immutable, Live: rights}, "db may-fail"},
		"rights as hooks":       {pt.Scenario{From: from, To: docs(larger, job, early(pt.Role), early(pt.Binding)), Refusals: immutable}, "db may-fail"},
		"rights that are late":  {pt.Scenario{From: from, To: docs(pt.Role, pt.Binding, larger, job), Refusals: immutable}, "db fails"},
		"rights of another":     {pt.Scenario{From: from, To: docs(larger, pt.Edit(job, "Name: job", "Name: other")), Refusals: immutable, Live: rights}, "db fails"},
		"rights unread":         {pt.Scenario{From: from, To: docs(larger, job), Refusals: immutable, Denied: docs("list rolebindings")}, "db may-fail"},
		"a Job that runs last":  {pt.Scenario{From: from, To: docs(larger, pt.Hook(pt.Job, "post-upgrade")), Refusals: immutable, Live: rights}, "db fails"},
	})
}
