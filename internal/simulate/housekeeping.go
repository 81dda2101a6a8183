package simulate

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"

	core "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// IsRecord reports whether the step is Helm's own record of the new revision.
func (s Step) IsRecord() bool { return s.Part == InHousekeeping && s.At.Namespaced }

// housekeeping returns the steps of the release's namespace and of its record, each tried alone.
func (p predictor) housekeeping(ctx context.Context) ([]Step, error) {
	if p.Record == nil || p.cluster == nil {
		return nil, nil
	}
	namespace, err := p.namespaceStep()
	if err != nil {
		return nil, err
	}
	steps := []Step{namespace}
	// The sql driver keeps its records outside the cluster, and Flux may keep them in another namespace.
	elsewhere := p.fluxRelease() != nil && cmp.Or(p.fluxRelease().StorageNamespace, p.Release.Namespace) != p.Release.Namespace
	if p.History.Resource != "" && !elsewhere {
		record, err := p.recordStep()
		if err != nil {
			return nil, err
		}
		steps = append(steps, record)
	}
	return eachStep(ctx, steps, p.tryHousekeeping)
}

func (p predictor) tryHousekeeping(ctx context.Context, step Step) (_ Step, err error) {
	merger := merge.Merger{Client: p.cluster}
	switch {
	case step.IsRecord():
		step.Live = Live{State: Absent}
	case p.CreatesOutright || p.Flags.merges():
		step.Live, err = p.read(ctx, step, true)
		merger.Method.ServerSide = p.Method.ServerSide
	}
	newNamespace := p.createsNamespace() && step.Live.Gone()
	written := step.IsRecord() || newNamespace
	asksServer := p.Flags.merges() && p.Flags.DryRun.allowsDryRunWrites()
	if err != nil || !written || !asksServer {
		return step, err
	}
	outcome, err := merger.Apply(ctx, merge.Input{At: step.At, Desired: step.Desired.Fields()})
	step.Outcome = &outcome
	return step, err
}

func (o Operation) createsNamespace() bool { return o.CreatesOutright && o.Flags.CreateNamespace }

func (p predictor) namespaceStep() (Step, error) {
	name := p.Release.Namespace
	return housekeepingStep(cluster.NamespaceAddress(name), core.Namespace{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"},
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"name": name}},
	})
}

// recordStep has the record's name and labels, and none of its content.
func (p predictor) recordStep() (Step, error) {
	revision := 1
	if last := p.History.Last; last != nil {
		revision += last.Chart.Revision
	}
	labels := map[string]string{}
	maps.Copy(labels, p.Record.Labels)
	maps.Copy(labels, map[string]string{"name": p.Release.Name, "owner": "helm", "status": p.Record.Status, "version": strconv.Itoa(revision)})
	metadata := metav1.ObjectMeta{Name: fmt.Sprintf("sh.helm.release.v1.%s.v%d", p.Release.Name, revision), Namespace: p.Release.Namespace, Labels: labels}
	at := cluster.Address{Resource: cluster.Core(p.History.Resource), Namespace: metadata.Namespace, Name: metadata.Name}
	if p.History.Resource == "configmaps" {
		return housekeepingStep(at, core.ConfigMap{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}, ObjectMeta: metadata, Data: map[string]string{"release": "-"},
		})
	}
	return housekeepingStep(at, core.Secret{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}, ObjectMeta: metadata,
		Type: "helm.sh/release.v1", Data: map[string][]byte{"release": []byte("-")},
	})
}

func housekeepingStep(at cluster.Address, typed any) (Step, error) {
	text, err := json.Marshal(typed)
	if err != nil {
		return Step{}, err
	}
	objects, err := manifest.Parse(string(text), manifest.Options{NoHooks: true})
	if err != nil {
		return Step{}, err
	}
	return Step{Desired: objects[0], Part: InHousekeeping, At: at}, nil
}

// keepHouse creates the namespace if asked to, prunes the history and stores the record.
func (w *walk) keepHouse(ctx context.Context) {
	for i := range w.housekeeping {
		step := &w.housekeeping[i]
		if step.IsRecord() {
			for range w.Record.Pruned {
				w.giveBack(ctx, &effect{written: step.Desired, before: step.Desired, at: step.At})
			}
			w.write(ctx, step)
		} else if w.createsNamespace() && !step.Live.Exists() && w.picture.last(keyOf(step.Desired)) == nil {
			w.createNamespace(ctx, step)
		}
	}
}

func (w *walk) createNamespace(ctx context.Context, step *Step) {
	if step.Live.Gone() {
		w.write(ctx, step)
		return
	}
	// It is there from now on, but whether it is new is not known.
	w.namespaceAssumed = true
}
