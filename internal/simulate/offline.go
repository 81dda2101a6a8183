package simulate

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Offline is the upgrade from one side to another with no cluster, or the install if there is no old side.
// The old side stands for what this same Helm has deployed.
func Offline(d Deployment, upgrades bool) Operation {
	if d.Deployer != nil {
		// Only flags that contradict each other are an error, and a deployer's never do.
		operation, _ := d.byDeployer(upgrades, func(d Deployment) (Operation, error) { return Offline(d, upgrades), nil })
		operation.Offline = true
		return operation
	}
	method, err := d.method(true)
	if err != nil || methodObstacle(method) != NoObstacle {
		// Only a release that is applied client-side can be deployed with such flags.
		method = merge.Method{Replace: d.Flags.ForceReplace}
	}
	operation := Operation{
		Deployment: d, Name: plan.Compare, Command: "upgrade", Events: []string{"pre-upgrade", "post-upgrade"}, Method: method,
		Offline: true, RendersChart: true, ChecksOwnership: true, IgnoresFailedDeletes: d.Helm.IgnoresFailedDeletes(),
	}
	if !upgrades {
		operation.Command, operation.Events = "install", []string{"pre-install", "post-install"}
		operation.AppliesCRDs, operation.CreatesOutright = !d.Flags.SkipCRDs, true
	}
	return operation
}

// locateOffline is locate with the known CRDs in place of the cluster.
func (p predictor) locateOffline(steps []Step, late crd.Set) []Step {
	inUse := map[schema.GroupVersionKind]bool{}
	for _, step := range steps {
		if step.Stored != nil {
			inUse[schema.FromAPIVersionAndKind(step.Stored.APIVersion, step.Stored.Kind)] = true
		}
	}
	located := slices.Clone(steps)
	// first holds the CRDs that are there when Helm reads the manifest, and made those that a hook finds too.
	first := slices.Clone(p.around.Pending)
	first = append(first, p.appliedFirst(steps)...)
	var made crd.Set
	for i := range located {
		step, object := &located[i], located[i].Object()
		id := schema.FromAPIVersionAndKind(object.APIVersion, object.Kind)
		step.At = guessedAddress(object, id)
		if step.Part == InCRDs && p.AppliesCRDs && p.Offline {
			step.Stored = p.deployedTwin(object)
		}
		switch {
		case !p.writes(*step):
		case step.Part == InCRDs:
			first = append(first, crd.Among([]*manifest.Object{object}, crd.CRDsFolder, "the chart's crds/")...)
		case crd.Is(object) && !step.sameText():
			made = append(made, ownDefinition(*step)...)
		case !admission.BuiltIn(object.APIVersion, object.Kind) && (p.Offline || p.Flags.merges()):
			p.serveOffline(step, inUse[id], first, made, late)
		}
	}
	return located
}

func (p predictor) serveOffline(step *Step, inUse bool, first, made, late crd.Set) {
	object := step.Desired
	deployed, inTime := p.around.Deployed.Serving(object), first.Serving(object)
	step.Definition = cmp.Or(made.Serving(object), inTime)
	if known := cmp.Or(step.Definition, deployed); known != nil {
		step.At.Resource.Resource = known.Plural()
	}
	// Without an old side to go by, any kind may be served already.
	if !p.Offline || inUse || deployed != nil {
		return
	}
	madeForHook := step.Definition != nil && !step.Managed()
	if inTime != nil || madeForHook {
		step.Serving = Pending
	} else if definition := late.Serving(object); definition != nil {
		step.Serving, step.Definition = Late, definition
	}
}

func guessedAddress(object *manifest.Object, id schema.GroupVersionKind) cluster.Address {
	guessed, _ := meta.UnsafeGuessKindToResource(id)
	resource := cluster.Resource{GroupVersionResource: guessed, Namespaced: object.Namespace != ""}
	return cluster.Address{Resource: resource, Namespace: object.Namespace, Name: object.Name}
}

// deployedTwin returns the CRD of this name that is taken to be deployed, or nil.
func (p predictor) deployedTwin(definition *manifest.Object) *manifest.Object {
	for _, deployed := range slices.Backward(p.around.Deployed) {
		if deployed.Object.Name == definition.Name {
			return deployed.Object
		}
	}
	return nil
}

// compareWithOldFolder is compareWithFolder, with the CRDs that are taken to be deployed.
func (p predictor) compareWithOldFolder(step Step) FolderState {
	deployed := p.deployedTwin(step.Desired)
	pending := slices.ContainsFunc(p.around.Pending, func(d crd.Definition) bool {
		return d.Object.Name == step.Desired.Name && d.Origin != crd.CRDsFolder
	})
	switch {
	case !crd.Is(step.Desired) || p.Flags.SkipCRDs || pending:
		return FolderAgrees
	case deployed == nil:
		return FolderNotInCluster
	}
	if deployed.Text == step.Desired.Text {
		return FolderAgrees
	}
	age, _ := crd.Compare(step.Desired.Fields(), deployed.Fields()) // Helm does not read a file that does not fit.
	return folderState(age)
}
