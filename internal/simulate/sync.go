package simulate

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func (d Deployment) sync() *deploy.Sync {
	if d.Deployer == nil {
		return nil
	}
	return d.Deployer.Sync
}

// Syncs reports whether the deployer applies plain objects, and runs no Helm.
func (d Deployment) Syncs() bool { return d.sync() != nil }

// syncs returns what Argo CD, or a Kustomization of Flux, does. With no record to compare, it goes by the live objects.
func (d Deployment) syncs() Operation {
	d.Flags = d.Flags.onlyHowClosely()
	d.Flags.ThreeWay, d.Flags.IncludeCRDs, d.History = d.Flags.DryRun != DryRunClient, false, store.History{}
	return Operation{Deployment: d, Name: plan.Upgrade, Command: "sync", Events: []string{deploy.PreSync, deploy.PostSync}, RendersChart: true}
}

// removedByDeployer returns what becomes of the objects of an entry that leaves its repository.
func (d Deployment) removedByDeployer() Operation {
	if d.sync() != nil {
		operation := d.syncs()
		operation.Name, operation.Command, operation.Events = plan.Uninstall, "deletion", []string{"pre-delete", "post-delete"}
		operation.RendersChart, operation.Removes, operation.ChangesRecord = false, true, true
		return operation
	}
	asHelm := d
	asHelm.Deployer, asHelm.Helm = nil, helm.BuiltIn(4)
	asHelm.Flags.NoHooks = d.Flags.NoHooks || d.Deployer.Release.UninstallsWithoutHooks || !d.Deployer.Cascades
	operation := Uninstall(asHelm)
	operation.Deployer = d.Deployer
	return operation
}

// OptionsOf returns the zero value unless the deployer syncs.
func (d Deployment) OptionsOf(object *manifest.Object) deploy.Options {
	if d.sync() == nil {
		return deploy.Options{}
	}
	return d.sync().Options(object)
}

// LeavesUnmarked reports whether a sync writes the object without making it its own, as Argo CD does a CRD.
func (d Deployment) LeavesUnmarked(object *manifest.Object) bool {
	if d.sync() == nil {
		return false
	}
	labels, annotations := d.sync().Marked(object)
	return len(labels)+len(annotations) == 0
}

// ComparesWithout reports whether the object is a hook that is no change to the cluster. Argo CD starts no sync for one,
// and the cluster keeps no record to tell whether it has run as it is.
func (o Operation) ComparesWithout(object *manifest.Object) bool {
	return o.Syncs() && o.Name == plan.Upgrade && object.Hook != nil
}

// MethodFor returns how the object is written. Only a sync has a method for each.
func (o Operation) MethodFor(object *manifest.Object) merge.Method {
	switch options := o.OptionsOf(object); {
	case o.sync() == nil:
		return o.Method
	case options.Replace:
		return merge.Method{Replace: true}
	case options.ServerSide:
		return merge.Method{ServerSide: true, ForceConflicts: true, Migrate: !o.Offline}
	}
	return merge.Method{ThreeWayJSON: true}
}

// appliedFirst returns the CRDs among the objects of a sync, which waits for them before it applies their kinds.
func (p predictor) appliedFirst(steps []Step) (definitions crd.Set) {
	for _, step := range steps {
		if p.sync() != nil && step.Desired != nil && !step.sameText() {
			definitions = append(definitions, ownDefinition(step)...)
		}
	}
	return definitions
}

// isDeclared reports whether it is one of the objects that a sync keeps as the repository has them.
func (p predictor) isDeclared(object *manifest.Object) bool {
	return object.Hook == nil && !p.OptionsOf(object).Implied
}

// staysAfterSync goes by the live object, so an annotation that was added by hand counts.
func (p predictor) staysAfterSync(step Step) string {
	object := step.Stored
	if step.Live.Exists() {
		object = object.With(step.Live.Object, "")
	}
	switch {
	case p.Removes:
		return p.OptionsOf(object).KeptOnDelete
	case !step.Managed():
		return ""
	case p.leavesNothing:
		return cmp.Or(p.OptionsOf(object).Kept, p.sync().KeptIfEmpty)
	}
	return p.OptionsOf(object).Kept
}

// lastApplied returns what kubectl has noted on a live object, from which it works out what to take away, or nil.
func lastApplied(live map[string]any) (fields map[string]any) {
	_ = kjson.Unmarshal([]byte(merge.Annotation(live, secrets.LastApplied)), &fields) // With none, it takes nothing away.
	return fields
}

// NamesNoNamespace is the refusal of a namespaced object for which its deployer has no default namespace.
const NamesNoNamespace = "namespace not specified"

// lacksNamespace passes over a kind whose scope nothing tells.
func (w *walk) lacksNamespace(step *Step) *Failure {
	object := step.Desired
	if w.sync() == nil || !w.sync().NeedsNamespaces || object.Namespace == "" || fieldpath.Get[string](object.Metadata(), "namespace") != "" {
		return nil
	}
	isServed := w.api != nil && step.Serving == Served
	isDefined := step.Definition != nil || w.around.Deployed.Serving(object) != nil
	if isServed || isDefined || admission.BuiltIn(object.APIVersion, object.Kind) || strings.HasSuffix(object.Group(), ".fluxcd.io") {
		return refused(NamesNoNamespace)
	}
	return nil
}

// TooLargeToApply starts the refusal of an object that a client-side apply cannot note on itself.
const TooLargeToApply = "a client-side apply keeps a copy of it in an annotation"

func (w *walk) tooLargeToApply(_ context.Context, step *Step, write *effect) *Failure {
	// No YAML grows to three times its length as JSON.
	mayBeLarge := len(step.Desired.Text) > apivalidation.TotalAnnotationSizeLimitB/3
	if w.sync() == nil || !w.Method.PatchesClientSide() || !mayBeLarge || !write.changes() {
		return nil
	}
	copied, _ := json.Marshal(w.sent(*step)) // It was decoded from JSON.
	if size := len(secrets.LastApplied) + len(copied); size > apivalidation.TotalAnnotationSizeLimitB {
		return refused(fmt.Sprintf("%s, and that takes %d bytes of the %d that annotations may have", TooLargeToApply, size, apivalidation.TotalAnnotationSizeLimitB))
	}
	return nil
}
