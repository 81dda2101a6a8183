package merge

import "github.com/helm-diff2/helm-diff2/internal/review/secrets"

// Patches reports whether Helm's client-side patch of a live object holds anything, as it sends no empty one.
func (method Method) Patches(in Input) bool {
	write, err := method.patch(in)
	return write != nil || err != nil
}

// PatchesClientSide reports whether Helm computes a patch itself.
func (method Method) PatchesClientSide() bool { return !method.ServerSide && !method.Replace }

// Recreated returns the object once the live one, if there is any, has been deleted and the desired one created.
func Recreated(in Input) map[string]any {
	if in.Live == nil {
		return secrets.AsServed(in.Desired)
	}
	return asServed(in, in.Desired, nil)
}
