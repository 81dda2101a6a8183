package simulate

import (
	"context"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
)

// relabelledFor returns the effect that has changed the labels of the namespace in which a pod is created.
func (w *walk) relabelledFor(write *effect) *effect {
	namespace := w.picture.last(namespaceKey(write.written.Namespace))
	createsPod := keyOf(write.written).kind == kind{name: "Pod"} && write.creates()
	if createsPod && namespace.leavesObject() && differ(namespace, "metadata", "labels") {
		return namespace
	}
	return nil
}

func (w *walk) podSecurityRaised(_ context.Context, _ *Step, write *effect) *Failure {
	namespace := w.relabelledFor(write)
	if namespace == nil {
		return nil
	}
	violation := admission.PodSecurity(namespace.after.Fields(), write.after.Fields())
	if violation == "" {
		return nil
	}
	message := writtenFirst(namespace) + ", and then it " + violation
	// The server reads a namespace that its cache lacks, so a new one is in force at once.
	if namespace.creates() {
		return refused(message)
	}
	return w.refusedAfter(namespace, message)
}

func (w *walk) podSecurityLowered(_ context.Context, _ *Step, write *effect, refusal *merge.Refusal) *doubt {
	namespace := w.relabelledFor(write)
	if namespace == nil || !refusal.Mentions("violates PodSecurity") || admission.PodSecurity(namespace.after.Fields(), write.after.Fields()) != "" {
		return nil
	}
	return w.doubtAfter(namespace)
}
