package rollout

import (
	"fmt"

	"github.com/stretchr/testify/require"
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// given is what a kubelet hands a pod at its start, and never renews.
type given struct {
	// settings spells out its variables and the files that it mounts by subPath.
	settings string
	// account is the one that its token is bound to.
	account types.UID
}

// givenTo returns what the pod would get if it started now. complete is false if something that it needs is not there.
func (tr *trial) givenTo(pod core.Pod) (g given, complete bool) {
	complete = true
	// An empty key stands for all. A whole volume must be there too, but the kubelet keeps it fresh.
	take := func(isSecret bool, name, key string, keptFresh bool) {
		data, found := tr.dataOf(isSecret, name)
		value, hasKey := data[key]
		switch {
		case !found || key != "" && !hasKey:
			complete = false
		case key != "":
			g.settings += fmt.Sprintln(key, value)
		case !keptFresh:
			g.settings += fmt.Sprintln(data)
		}
	}
	container := pod.Spec.Containers[0]
	for _, variable := range container.Env {
		if from := variable.ValueFrom.SecretKeyRef; from != nil {
			take(true, from.Name, from.Key, false)
		} else if from := variable.ValueFrom.ConfigMapKeyRef; from != nil {
			take(false, from.Name, from.Key, false)
		}
	}
	for _, source := range container.EnvFrom {
		if source.SecretRef != nil {
			take(true, source.SecretRef.Name, "", false)
		} else {
			take(false, source.ConfigMapRef.Name, "", false)
		}
	}
	for _, mount := range container.VolumeMounts {
		if volume := volumeOf(pod, mount); volume.Secret != nil {
			take(true, volume.Secret.SecretName, mount.SubPath, true)
		} else if volume.ConfigMap != nil {
			take(false, volume.ConfigMap.Name, mount.SubPath, true)
		}
	}
	if name := pod.Spec.ServiceAccountName; name != "" {
		var account core.ServiceAccount
		complete = tr.get(name, &account) && complete
		g.account = account.UID
	}
	return g, complete
}

func (tr *trial) dataOf(isSecret bool, name string) (data map[string]string, found bool) {
	if !isSecret {
		var config core.ConfigMap
		found = tr.get(name, &config)
		return config.Data, found
	}
	var secret core.Secret
	found, data = tr.get(name, &secret), map[string]string{}
	for key, value := range secret.Data {
		data[key] = string(value)
	}
	return data, found
}

func (tr *trial) get(name string, object client.Object) (found bool) {
	err := tr.api.Get(tr.t.Context(), client.ObjectKey{Namespace: tr.namespace, Name: name}, object)
	require.NoError(tr.t, client.IgnoreNotFound(err))
	return err == nil
}
