package simulate

import (
	"context"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
)

// ViolatesPodSecurity is the Cause for refusing a pod. The violation is in the server's words.
type ViolatesPodSecurity struct {
	Violation string
	// After is set if the namespace's level is written first.
	After *Earlier
}

// podSecurity is for a Pod that is created in a namespace whose labels have changed.
type podSecurity struct{}

func (podSecurity) judge(ctx context.Context, v view, t turn) []Fact {
	namespace := relabelledFor(v, t.effect)
	if namespace == nil {
		return nil
	}
	cause := ViolatesPodSecurity{Violation: violationIn(v, namespace, t), After: new(earlier(namespace))}
	if cause.Violation == "" {
		return nil
	}
	failure := v.refusedAfter(namespace, cause)
	if namespace.creates() {
		// The server reads a namespace that its cache lacks, so a new one is in force at once.
		failure = refused(cause)
	}
	if failure.Certain() && t.unanswered {
		failure.Unless = knownMutator(ctx, v, t)
	}
	return failing(failure)
}

func violationIn(v view, namespace *effect, t turn) string {
	return admission.PodSecurity(v.cluster.kubernetes(), namespace.after.Fields(), t.effect.after.Fields())
}

func (podSecurity) lifts(_ context.Context, v view, t turn, refusal *merge.Refusal) *lift {
	namespace := relabelledFor(v, t.effect)
	if namespace == nil || refusal.Ground != merge.ByPodSecurity || violationIn(v, namespace, t) != "" {
		return nil
	}
	return v.liftedBy(namespace)
}

// relabelledFor returns the effect that has changed the labels of the namespace in which a pod is created, or nil.
func relabelledFor(v view, write *effect) *effect {
	namespace := v.last(namespaceKey(write.written.Namespace))
	if isPod(write.written) && write.creates() && namespace.leavesObject() && namespace.changesBelow("metadata", "labels") {
		return namespace
	}
	return nil
}
