package admission

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestInvalid(t *testing.T) {
	const ingress = `{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}, spec: {tls: [{hosts: ["*.example.com"]}],
  rules: [{host: shop.example.com, http: {paths: [{path: /a, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]}}`
	const networkPolicy = `{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: web}, spec: {
  ingress: [{from: [{podSelector: {}}], ports: [{protocol: UDP, port: 53}]}], egress: [{to: [{ipBlock: {cidr: 10.0.0.0/8}}]}]}}`
	const role = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: read},
  rules: [{apiGroups: [""], resources: [pods], verbs: [list]}, {nonResourceURLs: [/metrics], verbs: [get]}]}`
	const autoscaler = `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web},
  minReplicas: 2, maxReplicas: 2, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]}}`
	const budget = `{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 50%}}`
	const webhooks = `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: web}, webhooks: [{name: a.example.com,
  admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 30, clientConfig: {service: {name: web, namespace: shop}},
  rules: [{operations: [CREATE], apiGroups: [apps], apiVersions: [v1], resources: [deployments]}]}]}`
	for object, edits := range map[string][]edit{
		validDeployment: {
			{"replicas: 0", "replicas: -1", "spec.replicas"},
			{"replicas: 0", `replicas: "1"`, "cannot unmarshal string"},
			{"{labels: {app: web}}", "{labels: {app: db}}", "does not match template"},
			{"{matchLabels: {app: web}}", "{}", "empty selector"},
			{"10%", "0%", "may not be 0 when `maxSurge` is 0"},
			{"strategy: {", "strategy: {type: Recreate, ", "spec.strategy.rollingUpdate: Forbidden"},
			{"containers:", "restartPolicy: Never, containers:", "restartPolicy: Unsupported"},
		},
		validDaemonSet:   {{"maxUnavailable: 2", "maxUnavailable: 0", "maxUnavailable"}},
		validStatefulSet: {{"ReadWriteOnce", "Once", "accessModes"}, {"name: c,", "name: c, volumeMounts: [{name: data, mountPath: /d}],", ""}},
		validJob:         {{"restartPolicy: Never, ", "", "restartPolicy"}, {"once", strings.Repeat("a", 64), "63"}, {"once", strings.Repeat("a", 63), ""}},
		validCronJob: {
			{"0 * * * *", "0 0 * * * *", "spec.schedule"}, {"0 * * * *", "@hourly", ""},
			{"often", strings.Repeat("a", 53), "52"}, {"often", strings.Repeat("a", 52), ""},
		},
		validPod: {
			{`"web:1"`, `""`, "image: Required"},
			{"name: http,", "name: prometheus-metrics,", "ports[0].name"},
			{"containerPort: 80", "containerPort: 65536", "containerPort"},
			{"name: A,", "name: A, value: a,", "env[0].valueFrom"},
			{"name: A,", "name: 1 a,", ""},
			{"status.podIP", "status.phase", "fieldRef.fieldPath"},
			{"{name: config}", "{}", "configMapRef.name: Required"},
			{"500m", "1001m", "must be less than or equal to"},
			{"cpu: 500m", "gpu: 1", "requests[gpu]"},
			{"limits: {cpu: 1}", "limits: {example.com/gpu: 1}", ""},
			{"Escalation: false", "Escalation: false, privileged: true", "cannot set `allowPrivilegeEscalation` to false"},
			{"livenessProbe: {", "livenessProbe: {successThreshold: 2, ", "livenessProbe.successThreshold"},
			{"tcpSocket:", "exec: {command: [a]}, tcpSocket:", "more than 1 handler type"},
			{"name: tls, mountPath", "name: other, mountPath", "volumeMounts[0].name: Not found"},
			{"name: unused", "name: tls", "volumes[1].name: Duplicate"},
			{"name: unused", "name: unused, emptyDir: {}", "more than 1 volume type"},
			{"511", "644", "defaultMode"},
			{"a/crt", "../crt", "items[0].path"},
			{"operator: Exists", "operator: Exists, value: a", "must be empty when `operator` is 'Exists'"},
			{"maxSkew: 1", "maxSkew: 0", "maxSkew"},
			{"{topologyKey: host}", "{}", "topologyKey: Required"},
		},
		validService: {
			{"name: a, ", "", "spec.ports[0].name: Required"},
			{"port: 81", "port: 80", "Duplicate"},
			{"port: 81", "port: 80, protocol: UDP", ""},
			{"targetPort: http", `targetPort: "8080"`, "targetPort"},
			{"NodePort", "ClusterIP", "nodePort: Forbidden"},
			{"NodePort", "NodePort, clusterIP: None", "may not be set to 'None'"},
			{"NodePort", "NodePort, loadBalancerSourceRanges: [10.0.0.0/8]", "may only be used when `type` is 'LoadBalancer'"},
			{"NodePort", "LoadBalancer, loadBalancerSourceRanges: [10.0.0.0/8]", ""},
		},
		ingress: {
			{"shop.example.com", "10.0.0.1", "not an IP address"},
			{"pathType: Prefix, ", "", "pathType: Required"},
			{"path: /a", "path: a", "must be an absolute path"},
			{"path: /a, pathType: Prefix", "pathType: ImplementationSpecific", ""},
			{"number: 80", "number: 80, name: http", "cannot set both"},
		},
		networkPolicy:   {{"UDP", "udp", "protocol: Unsupported"}, {"10.0.0.0/8", "10.0.0.0", "cidr"}, {"{podSelector: {}}", "{}", "from[0]: Required"}},
		validConfigMap:  {{"a.conf", "a/conf", "data[a/conf]"}, {"{b:", "{a.conf:", "duplicate"}, {"front", "a+b", "metadata.labels"}, {"name: config", "name: Config", "metadata.name"}},
		validSecret:     {{"Opaque", "kubernetes.io/basic-auth", "data[username]"}, {"Opaque, stringData: {user", "kubernetes.io/basic-auth, stringData: {password", ""}},
		validClaim:      {{"2Gi", "0", "must be greater than zero"}, {"[ReadWriteOnce]", "[]", "accessModes: Required"}, {"fast", `""`, ""}},
		validVolume:     {{", hostPath: {path: /a}", "", "volume type"}},
		validClass:      {{"provisioner:", "reclaimPolicy: Recycle, provisioner:", "reclaimPolicy: Unsupported"}},
		validPriority:   {{"1000000000", "1000000001", "value"}, {"high", "system-high", "reserved"}},
		validBinding:    {{", namespace: shop", "", "subjects[0].namespace: Required"}, {"kind: ClusterRole,", "kind: Role,", "roleRef.kind"}},
		validDefinition: {{"plural: gadgets", "plural: things", "metadata.name"}, {"storage: true", "storage: false", "exactly one version marked as storage"}},
		role:            {{"ClusterRole", "Role", "namespaced rules cannot apply"}, {`apiGroups: [""], `, "", "apiGroups: Required"}},
		autoscaler:      {{"maxReplicas: 2", "maxReplicas: 1", "maxReplicas"}, {", averageUtilization: 80", "", "averageUtilization: Required"}},
		budget:          {{"50%", "50%, maxUnavailable: 1", "cannot be both set"}, {"50%", `"1"`, "minAvailable"}},
		webhooks:        {{"a.example.com", "example.com", "webhooks[0].name"}, {"sideEffects: None, ", "", "sideEffects: Required"}, {"30", "31", "timeoutSeconds"}},
	} {
		for _, e := range append(edits, edit{}) {
			e.check(t, Invalid(Write{Kubernetes: 34, After: e.of(t, object)}))
		}
	}
}

func TestWhatAServerHasAcceptedPasses(t *testing.T) {
	valid, odd := parse(t, validConfigMap), edit{old: "front", new: "a+b"}.of(t, validConfigMap)
	for _, judge := range []func(Write) []Refusal{Invalid, InvalidMetadata} {
		assert.Len(t, judge(Write{Kubernetes: 34, Before: valid, After: odd}), 1)
		assert.Empty(t, judge(Write{Kubernetes: 34, Before: odd, After: odd}))
	}
}

func TestOnlyWhatIsMissingIsAnOmission(t *testing.T) {
	for image, want := range map[string]bool{`""`: true, "web, imagePullPolicy: Often": false} {
		refusals := Invalid(Write{Kubernetes: 34, After: edit{old: `"web:1"`, new: image}.of(t, validPod)})
		require.Len(t, refusals, 1, image)
		assert.Equal(t, want, refusals[0].Omission, image)
	}
}

func TestUnknownFields(t *testing.T) {
	misspelt := edit{old: "replicas", new: "replica"}.of(t, validDeployment)
	assert.Equal(t, []string{`unknown field "spec.replica"`}, UnknownFields(34, misspelt))
	assert.Empty(t, UnknownFields(34, parse(t, validDeployment)))
	assert.Empty(t, UnknownFields(Newest()+1, misspelt), "a later release may have the field")
}
