package simulate

import (
	"context"
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// namespaceUnusable finds a namespace in which nothing can be created. That of the release is told once, for
// its record, which Helm creates before anything in the chart.
func (w *walk) namespaceUnusable(_ context.Context, step *Step, write *effect) *Failure {
	name := step.At.Namespace
	if name == "" || write.before != nil {
		return nil
	}
	last := w.picture.last(namespaceKey(name))
	if last.deletes() {
		return refused("the release " + last.release.String() + " deletes the namespace " + name + " first")
	}
	if !step.IsRecord() {
		return nil
	}
	live := w.housekeeping[0].Live
	if fieldpath.Get[any](live.Object, "metadata", "deletionTimestamp") != nil {
		return refused("the namespace " + name + " is being terminated, so nothing can be created in it")
	}
	if !live.Gone() || last.leavesObject() {
		return nil
	}
	if !w.namespaceMayCome(name) {
		return &Failure{Refusal: merge.Refusal{Reason: merge.NoNamespace, Message: fmt.Sprintf("namespaces %q not found", name)}}
	}
	if !w.earlierReleaseIn(name) {
		w.note("The namespace " + name + " does not exist, so the install needs --create-namespace, which helmfile passes unasked.")
	}
	return nil
}

// namespaceMayCome reports whether something that is not planned here may create the namespace in time.
func (w *walk) namespaceMayCome(name string) bool {
	// helmfile, for one, gives --create-namespace to the upgrade alone.
	syncCreates := w.sync() != nil && w.Deployer.CreateNamespace
	installCreates := w.Flags.AllowUnreleased || w.namespaceAssumed || syncCreates
	mayBeCreated := name == w.Release.Namespace && installCreates
	// Flux and Argo CD try again until another entry has made it.
	comesBeside := w.Deployer != nil && w.around.Unordered.lastThat(namespaceKey(name), (*effect).leavesObject) != nil
	return mayBeCreated || comesBeside || w.Flags.DisableValidation || w.earlierReleaseIn(name)
}

func (w *walk) earlierReleaseIn(namespace string) bool {
	return w.around.Earlier.lastThat(byReleaseIn(namespace), (*effect).leavesObject) != nil
}
