package deploy

import (
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// The notes on a script of Terraform. An address is that of a helm_release.
type (
	// NameInUse says that Terraform creates a release which has records already, the last with this status.
	// ByItself says that they are the resource's own, as it is to be created before it is destroyed.
	NameInUse struct {
		Address, Status string
		ByItself        bool
		// Program is terraform or tofu.
		Program string
	}
	// Replacing says that the resource is destroyed and created. Old is the release that it has had so far.
	Replacing struct {
		Address      string
		Old          merge.Release
		Tainted      bool
		CreatesFirst bool
	}
	// AlsoDestroyed says that the resource Destroyed takes with it the release that the one at Address has.
	// Races says that the latter is created meanwhile.
	AlsoDestroyed struct {
		Address, Destroyed string
		Races              bool
	}
	// NotPlanned holds the objects that the chart and the values now give otherwise, while Terraform sees no change.
	NotPlanned struct {
		Address string
		Objects []*manifest.Object
	}
	// ValuesLost names the release's values that Terraform has no record of, and so does not give again.
	ValuesLost struct {
		Keys      []string
		WriteOnly bool
	}
	// ValuesKept says that the last value is taken out, and that Helm then reuses all.
	ValuesKept struct{}
	// ValuesIncomplete says that not even the keys of some values are known.
	ValuesIncomplete struct{}
	// DeletesPods is RecreatesPods, for recreate_pods.
	DeletesPods struct{}
)
