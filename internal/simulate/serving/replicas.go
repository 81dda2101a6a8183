package serving

import (
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// ReplicasReset is the fact that a workload loses pods, although its manifest does not lower their number.
type ReplicasReset struct {
	From, To int32
	// Autoscaler is the release's for the workload, or nil.
	Autoscaler *manifest.Object
}

// autoscaling has the release's autoscalers, by the workload that they name on either side.
type autoscaling map[target]Change

func (m *model) autoscaling() autoscaling {
	scalers := autoscaling{}
	for _, kind := range []Kind{horizontalKind(), scaledObjectKind()} {
		for _, scaler := range m.own[kind] {
			for _, named := range append(referencesOf(scaler.Before), referencesOf(scaler.After)...) {
				scalers[named.target] = scaler.Change
			}
		}
	}
	return scalers
}

func (a autoscaling) of(w *workload) Change {
	return a[target{kindOf(w.object()), nameOf(w.object())}]
}

// count gives a workload its floors, and the pods that an autoscaler has given it where no manifest tells their number.
func (a autoscaling) count(w *workload) {
	floor := func(scaler *manifest.Object) int32 {
		if scaler == nil {
			return 0
		}
		spec := scaler.Fields()["spec"]
		return int32(max(1, fieldpath.Get[int64](spec, "minReplicas"), fieldpath.Get[int64](spec, "minReplicaCount")))
	}
	scaler := a.of(w)
	if w.after != nil {
		w.after.floor = floor(scaler.After)
	}
	if w.before == nil {
		return
	}
	if w.before.floor = floor(scaler.Before); w.before.floor > 0 && !w.before.setReplicas() {
		w.before.Count, w.before.ready = w.before.floor, w.before.floor
		if w.after != nil && !w.after.setReplicas() {
			w.after.Count = w.before.Count
		}
	}
}

func (m *model) replicasReset() (harms []Harm) {
	scalers := m.autoscaling()
	for _, w := range m.workloads {
		if w.before.last() && w.after.last() && !w.is("DaemonSet") && w.after.Count < w.before.Count && !w.LowersReplicas {
			harms = append(harms, Harm{w.After, ReplicasReset{From: w.before.Count, To: w.after.Count, Autoscaler: scalers.of(w).After}})
		}
	}
	return harms
}
