package merge

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestGrounds(t *testing.T) {
	for message, want := range map[string]Ground{
		`Internal error occurred: failed calling webhook "a.b": no endpoints`:                                 WebhookUnreachable,
		`admission webhook "a.b" denied the request: the port is already allocated`:                           ByWebhook,
		`deployments.apps "web" is forbidden: ValidatingAdmissionPolicy 'p' with binding 'b' denied request`:  ByPolicy,
		`roles.rbac.authorization.k8s.io "r" is forbidden: user "u" is attempting to grant RBAC permissions`:  Escalation,
		`Service "web" is invalid: spec.ports[0].nodePort: provided port is already allocated`:                Allocated,
		`pods "p" is forbidden: failed quota: room: must specify cpu for: c`:                                  Unspecified,
		`Pod "p" is invalid: spec.volumes[0]: Required value: must specify a volume type`:                     BySchema,
		`secrets "s" is forbidden: exceeded quota: room, requested: secrets=1, used: secrets=2, limited: ...`: OverQuota,
		`pods "p" is forbidden: maximum cpu usage per Container is 1`:                                         ByLimitRange,
		`pods "p" is forbidden: violates PodSecurity "baseline:latest"`:                                       ByPodSecurity,
		`the storageclass that provisions the pvc must support resize`:                                        CannotGrow,
		`StatefulSet.apps "db" is invalid: spec: Forbidden: updates to statefulset spec for fields other`:     FrozenSpec,
		`Gadget "g" is invalid: metadata.labels: Invalid value`:                                               OtherGround,
	} {
		assert.Equal(t, want, Refuse(Rejected, message).Ground, message)
	}
}

func TestDetails(t *testing.T) {
	dead := Refuse(Rejected, `failed calling webhook "a.b": Post "https://guard.shop.svc:443/": service "guard" not found`)
	assert.Equal(t, []string{"a.b"}, dead.By)
	assert.Equal(t, "shop/guard", dead.Service.String())
	assert.False(t, dead.Lacks("Service", "guard"))
	assert.Equal(t, []string{"p", "b"}, Refuse(Rejected, `ValidatingAdmissionPolicy 'p' with binding 'b' denied request`).By)

	full := Refuse(Rejected, `exceeded quota: room, requested: count/secrets=1,secrets=1, used: secrets=2, limited: secrets=2`)
	assert.Equal(t, []string{"room"}, full.By)
	assert.Equal(t, []string{"count/secrets", "secrets"}, full.Exceeded)

	noAccount := Refuse(Rejected, `error looking up service account shop/runner: serviceaccount "runner" not found`)
	assert.True(t, noAccount.Lacks("ServiceAccount", "runner"))
	assert.False(t, noAccount.Lacks("ConfigMap", "runner"))
	assert.True(t, Refuse(Rejected, `no PriorityClass with name high was found`).Lacks("PriorityClass", "high"))
	assert.True(t, Refuse(Rejected, `admission webhook "a" denied the request: "login" does not exist`).Lacks("Secret", "login"))
}
