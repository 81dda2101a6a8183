package admission

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Objects that Kubernetes 1.34 accepts. Each is the silent case of the rules that an edit of it breaks.
const (
	podTemplate = `template: {metadata: {labels: {app: web}}, spec: {containers: [{name: c, image: "web:1"}]}}`
	workload    = `metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, ` + podTemplate
	jobSpec     = `{backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: c, image: "web:1"}]}}}`
	claimSpec   = `{accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 2Gi}}}`

	validDeployment  = `{apiVersion: apps/v1, kind: Deployment, ` + workload + `, replicas: 0, strategy: {rollingUpdate: {maxSurge: 10%, maxUnavailable: 0}}}}`
	validDaemonSet   = `{apiVersion: apps/v1, kind: DaemonSet, ` + workload + `, updateStrategy: {rollingUpdate: {maxUnavailable: 2}}}}`
	validStatefulSet = `{apiVersion: apps/v1, kind: StatefulSet, ` + workload + `, replicas: 3, serviceName: db, volumeClaimTemplates: [{metadata: {name: data}, spec: ` + claimSpec + `}]}}`
	validJob         = `{apiVersion: batch/v1, kind: Job, metadata: {name: once}, spec: ` + jobSpec + `}`
	validCronJob     = `{apiVersion: batch/v1, kind: CronJob, metadata: {name: often}, spec: {schedule: "0 * * * *", jobTemplate: {spec: ` + jobSpec + `}}}`
	validClaim       = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: ` + claimSpec + `}`
	validVolume      = `{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /a}}}`
	validClass       = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: example.com/disk}`
	validConfigMap   = `{apiVersion: v1, kind: ConfigMap, metadata: {name: config, labels: {tier: front}}, immutable: true, data: {a.conf: one}, binaryData: {b: eA==}}`
	validSecret      = `{apiVersion: v1, kind: Secret, metadata: {name: login}, type: Opaque, stringData: {user: me}}`
	validService     = `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, ports: [{name: a, port: 80, targetPort: http}, {name: b, port: 81, nodePort: 30081}]}}`
	validPriority    = `{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1000000000}`
	validBinding     = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: "web:read"}, roleRef: {kind: ClusterRole, name: view},
  subjects: [{kind: ServiceAccount, name: web, namespace: shop}, {kind: Group, name: team}]}`
	validDefinition = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: gadgets.example.com}, spec: {group: example.com,
  scope: Namespaced, names: {kind: Gadget, plural: gadgets}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`
	validPod = `{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {serviceAccountName: web, imagePullSecrets: [{name: registry}],
  tolerations: [{key: spot, operator: Exists}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}],
  affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: host}]}},
  volumes: [{name: tls, secret: {secretName: cert, defaultMode: 511, items: [{key: crt, path: a/crt}]}}, {name: unused, configMap: {name: spare}}],
  containers: [{name: c, image: "web:1", ports: [{name: http, containerPort: 80}], volumeMounts: [{name: tls, mountPath: /tls}],
    env: [{name: A, valueFrom: {secretKeyRef: {name: login, key: user}}}, {name: B, valueFrom: {fieldRef: {fieldPath: status.podIP}}}],
    envFrom: [{configMapRef: {name: config}}], resources: {requests: {cpu: 500m}, limits: {cpu: 1}}, securityContext: {allowPrivilegeEscalation: false},
    livenessProbe: {httpGet: {port: http}}, readinessProbe: {successThreshold: 2, tcpSocket: {port: 80}}}]}}`
)

// edit replaces text in an object. want is part of the one refusal that follows, or empty if none does.
type edit struct{ old, new, want string }

func (e edit) of(t *testing.T, object string) map[string]any {
	t.Helper()
	require.Contains(t, object, e.old)
	return parse(t, strings.ReplaceAll(object, e.old, e.new))
}

func (e edit) check(t *testing.T, refusals []Refusal) {
	t.Helper()
	if e.want == "" {
		assert.Empty(t, refusals, e)
	} else if assert.Len(t, refusals, 1, e) {
		assert.Contains(t, refusals[0].Message, e.want, e)
	}
}
