package admission

import (
	"encoding/json"
	"maps"
	"slices"

	core "k8s.io/api/core/v1"
	storage "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
)

// keys checks those of a ConfigMap or a Secret, and returns the size of the values.
func keys[Value string | []byte](v *validator, at *field.Path, data map[string]Value) (size int) {
	for _, key := range slices.Sorted(maps.Keys(data)) {
		v.text(at.Key(key), key, validation.IsConfigMapKey)
		size += len(data[key])
	}
	return size
}

func checkSize(v *validator, size int) {
	if size > core.MaxSecretSize {
		v.add(field.TooLong(field.NewPath("data"), "", core.MaxSecretSize))
	}
}

func checkConfigMap(v *validator, o *core.ConfigMap) {
	checkSize(v, keys(v, field.NewPath("data"), o.Data)+keys(v, field.NewPath("binaryData"), o.BinaryData))
	for _, key := range slices.Sorted(maps.Keys(o.BinaryData)) {
		_, twice := o.Data[key]
		v.forbid(field.NewPath("binaryData").Key(key), twice, "duplicate of a key in data")
	}
}

func checkSecret(v *validator, o *core.Secret) {
	data := field.NewPath("data")
	checkSize(v, keys(v, data, o.Data))
	has := func(key string) bool { _, found := o.Data[key]; return found }
	switch o.Type {
	case core.SecretTypeTLS:
		v.require(data.Key(core.TLSCertKey), has(core.TLSCertKey))
		v.require(data.Key(core.TLSPrivateKeyKey), has(core.TLSPrivateKeyKey))
	case core.SecretTypeDockerConfigJson:
		const key = core.DockerConfigJsonKey
		v.require(data.Key(key), has(key))
		v.forbid(data.Key(key), has(key) && json.Unmarshal(o.Data[key], &map[string]any{}) != nil, "must be a JSON object")
	case core.SecretTypeBasicAuth:
		v.require(data.Key(core.BasicAuthUsernameKey), has(core.BasicAuthUsernameKey) || has(core.BasicAuthPasswordKey))
	case core.SecretTypeSSHAuth:
		v.require(data.Key(core.SSHAuthPrivateKey), len(o.Data[core.SSHAuthPrivateKey]) > 0)
	case core.SecretTypeServiceAccountToken:
		v.require(field.NewPath("metadata", "annotations").Key(core.ServiceAccountNameKey), o.Annotations[core.ServiceAccountNameKey] != "")
	}
}

func checkClaim(v *validator, at *field.Path, s *core.PersistentVolumeClaimSpec) {
	checkAccessModes(v, at, s.AccessModes, s.VolumeMode)
	checkCapacity(v, at.Child("resources", "requests"), s.Resources.Requests)
	if s.StorageClassName != nil {
		v.optional(at.Child("storageClassName"), *s.StorageClassName, validation.IsDNS1123Subdomain)
	}
	v.selector(at.Child("selector"), s.Selector)
}

func checkVolume(v *validator, s *core.PersistentVolumeSpec) {
	checkAccessModes(v, spec(), s.AccessModes, s.VolumeMode)
	checkCapacity(v, spec().Child("capacity"), s.Capacity)
	v.optional(spec().Child("storageClassName"), s.StorageClassName, validation.IsDNS1123Subdomain)
	oneOf(v, spec().Child("persistentVolumeReclaimPolicy"), s.PersistentVolumeReclaimPolicy,
		core.PersistentVolumeReclaimDelete, core.PersistentVolumeReclaimRecycle, core.PersistentVolumeReclaimRetain)
	v.forbid(spec(), len(cluster.Untyped(&s.PersistentVolumeSource)) != 1, "must specify exactly 1 volume type")
}

func checkAccessModes(v *validator, at *field.Path, modes []core.PersistentVolumeAccessMode, volumeMode *core.PersistentVolumeMode) {
	v.require(at.Child("accessModes"), len(modes) > 0)
	for _, mode := range modes {
		oneOf(v, at.Child("accessModes"), mode, core.ReadOnlyMany, core.ReadWriteMany, core.ReadWriteOnce, core.ReadWriteOncePod)
	}
	oneOf(v, at.Child("volumeMode"), *volumeMode, core.PersistentVolumeBlock, core.PersistentVolumeFilesystem)
}

func checkCapacity(v *validator, at *field.Path, list core.ResourceList) {
	size, found := list[core.ResourceStorage]
	v.require(at.Key("storage"), found)
	v.forbid(at.Key("storage"), found && size.Sign() <= 0, "must be greater than zero")
}

func checkStorageClass(v *validator, o *storage.StorageClass) {
	v.require(field.NewPath("provisioner"), o.Provisioner != "")
	oneOf(v, field.NewPath("reclaimPolicy"), *o.ReclaimPolicy, "", core.PersistentVolumeReclaimDelete, core.PersistentVolumeReclaimRetain)
	oneOf(v, field.NewPath("volumeBindingMode"), *o.VolumeBindingMode, storage.VolumeBindingImmediate, storage.VolumeBindingWaitForFirstConsumer)
}
