package simulate

import "github.com/helm-diff2/helm-diff2/manifest"

// MadeAnew returns the objects that are deleted, and then written again.
func (e *Effects) MadeAnew() (objects []*manifest.Object) {
	for _, one := range e.inOrder {
		if one.deletes() && !e.last[keyOf(one.written)].deletes() {
			objects = append(objects, one.written)
		}
	}
	return objects
}
