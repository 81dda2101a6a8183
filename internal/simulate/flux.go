package simulate

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// fluxRelease is nil unless Flux runs Helm.
func (d Deployment) fluxRelease() *deploy.Release {
	if d.Deployer == nil {
		return nil
	}
	return d.Deployer.Release
}

// AsHelmDiffWould reports whether helm-diff could be asked for this plan, so that what it refuses stays fatal.
func (o Operation) AsHelmDiffWould() bool { return o.RendersChart && !o.Offline && o.Deployer == nil }

// byDeployer returns what Flux or Argo CD does in place of an operation of Helm's command line.
func (d Deployment) byDeployer(upgrades bool, helmDoes func(Deployment) (Operation, error)) (Operation, error) {
	release := d.fluxRelease()
	if release == nil {
		return d.syncs(), nil
	}
	action := release.Install
	if upgrades {
		action = release.Upgrade
	}
	asHelm := d
	// Flux has a Helm 4 of its own.
	asHelm.Deployer, asHelm.Helm, asHelm.Flags = nil, helm.BuiltIn(4), d.Flags.onlyHowClosely()
	flags := &asHelm.Flags
	flags.Install, flags.CreateNamespace, flags.HistoryMax = true, d.Deployer.CreateNamespace, release.HistoryMax
	flags.ServerSide, flags.ForceConflictsIfServerSide, flags.TakeOwnership = action.ServerSide, true, action.TakeOwnership
	flags.NoHooks, flags.SkipCRDs = action.NoHooks || d.Flags.NoHooks, action.CRDs == deploy.SkipCRDs
	operation, err := helmDoes(asHelm)
	// It unlocks a release that is pending, and forces only what it applies client-side.
	operation.Deployer, operation.Obstacle = d.Deployer, NoObstacle
	operation.Method.Replace = release.Force && upgrades && !operation.Method.ServerSide
	// Against a cluster, ciphertext is left unread only where the cluster lacks its values.
	operation.ChangesRecord = operation.ChangesRecord || (!operation.Offline && d.Deployer.Ciphertext != "")
	operation.AppliesCRDs, operation.ReplacesCRDs = !flags.SkipCRDs, action.CRDs == deploy.ReplaceCRDs
	return operation, err
}

// onlyHowClosely drops the flags that say how Helm is run, as a deployer has its own word on that.
func (f Flags) onlyHowClosely() Flags {
	return Flags{
		DryRun: f.DryRun, ThreeWay: f.ThreeWay, ServerChecks: f.ServerChecks, CheckPermissions: f.CheckPermissions, Admission: f.Admission,
		NoHooks: f.NoHooks, IncludeCRDs: f.IncludeCRDs, DisableValidation: f.DisableValidation,
	}
}

// between returns the operation as it is for these two sides: Flux makes an install of an upgrade to another target.
func (o Operation) between(from, to side.Side) Operation {
	release := o.fluxRelease()
	if release == nil || from.Chart == nil || to.Chart == nil || o.CreatesOutright {
		return o
	}
	if o.UninstallsFirst = NewTarget(*release, o.Release, o.Previous, from.Chart.Name != to.Chart.Name); o.UninstallsFirst == "" {
		return o
	}
	install := Offline(o.Deployment, false)
	install.Name, install.Offline, install.UninstallsFirst, install.ChangesRecord = o.Name, o.Offline, o.UninstallsFirst, true
	// What stays of the old release is in the way of no install that takes ownership.
	install.ChecksOwnership, install.CreatesOutright = !install.Flags.TakeOwnership && !o.Offline, false
	return install
}

// NewTarget names the change, if there is one, for which Flux uninstalls a release and installs it anew.
func NewTarget(rules deploy.Release, release merge.Release, previous *deploy.Previous, otherChart bool) string {
	switch {
	case previous != nil && previous.Name != release.Name:
		return "name"
	case previous != nil && previous.Namespace != release.Namespace:
		return "target namespace"
	case previous != nil && cmp.Or(previous.StorageNamespace, previous.Namespace) != cmp.Or(rules.StorageNamespace, release.Namespace):
		return "storage namespace"
	case otherChart && !rules.RenamesChartInPlace:
		return "chart"
	}
	return ""
}

// uninstallFirst deletes the old release's objects, also those that the new one has too.
func (w *walk) uninstallFirst(ctx context.Context) {
	if w.UninstallsFirst == "" {
		return
	}
	for step := range w.each(func(step Step) bool { return step.Managed() && step.Stored != nil && w.staysAfterRemoval(step) == "" }) {
		if deleted := w.delete(ctx, step); step.Desired != nil {
			step.Replaces = deleted
		}
	}
}

// seesNoReason reports whether all is the same that makes Flux upgrade a healthy release, as far as is known.
func (o Operation) seesNoReason(from, to side.Side) bool {
	release := o.fluxRelease()
	if release == nil || from.Chart == nil || to.Chart == nil || release.FollowsRevision || o.ChangesRecord {
		return false
	}
	sameValues := len(from.Values)+len(to.Values) == 0 || reflect.DeepEqual(from.Values, to.Values)
	samePostRendering := o.Previous == nil || o.Previous.PostRendering == release.PostRendering
	return from.Chart.Name == to.Chart.Name && from.Chart.Version == to.Chart.Version && sameValues && samePostRendering
}

// edited returns the objects that differ between the sides, but for those that do from one render to the next.
func (o Operation) edited(from, to side.Side) (objects []*manifest.Object) {
	steps := pair(from.Objects, to.Objects)
	// A record lacks the crds/ of subcharts.
	if o.Offline && o.AppliesCRDs {
		steps = append(steps, pair(from.CRDs, to.CRDs)...)
	}
	for _, step := range steps {
		same := step.sameText() || reflect.DeepEqual(fieldsOf(step.Stored), fieldsOf(step.Desired))
		if !same && !slices.Contains(to.Unstable, slices.Index(to.Objects, step.Desired)) {
			objects = append(objects, step.Object())
		}
	}
	return objects
}

// Normalizes reports whether the deployer sends the object as client-go's type for it has it.
func (d Deployment) Normalizes(object *manifest.Object) bool {
	return d.Syncs() && d.sync().Normalizes && scheme.Scheme.Recognizes(schema.FromAPIVersionAndKind(object.APIVersion, object.Kind))
}

// droppedByDeployer names the fields that never reach the server.
func (d Deployment) droppedByDeployer(object *manifest.Object) []string {
	if !d.Normalizes(object) {
		return nil
	}
	return admission.UnknownFields(admission.Newest(), object.Fields())
}

func (d Deployment) normalized(object *manifest.Object, fields map[string]any) map[string]any {
	if len(d.droppedByDeployer(object)) > 0 {
		fields = merge.Canonical(fields)
	}
	if d.Normalizes(object) {
		return secrets.AsServed(fields)
	}
	return fields
}
