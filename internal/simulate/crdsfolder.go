package simulate

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
)

// Unapplied is the fact that a file of crds/ which will not be applied does not agree with the cluster.
type Unapplied int

// How it does not.
const (
	NotInCluster Unapplied = iota
	OtherThanCluster
	// OlderThanCluster files would take the cluster's definition back.
	OlderThanCluster
	Unparsable
)

func (s server) compareWithFolder(t *trial) error {
	switch {
	case !crd.Is(t.Desired) || !t.Live.Known():
	case t.Live.Gone() && s.script.CRDs == deploy.SkipCRDs:
	case t.Live.Gone():
		t.Facts = append(t.Facts, NotInCluster)
	case t.Desired.Err() != nil:
		// The deployer does not read the file, so this is no error.
		t.Facts = append(t.Facts, Unparsable)
	default:
		return t.compareDefinitions(t.Live.Object)
	}
	return nil
}

func (s standIn) compareWithFolder(t *trial) {
	deployed := s.deployedTwin(t.Desired)
	comesOtherwise := slices.ContainsFunc(s.around.Pending, func(d crd.Definition) bool {
		return d.Object.Name == t.Desired.Name && d.Origin != crd.CRDsFolder
	})
	switch {
	case !crd.Is(t.Desired) || s.script.CRDs == deploy.SkipCRDs || comesOtherwise:
	case deployed == nil:
		t.Facts = append(t.Facts, NotInCluster)
	case deployed.Text != t.Desired.Text:
		_ = t.compareDefinitions(deployed.Fields()) // The deployer does not read a file that does not fit.
	}
}

func (t *trial) compareDefinitions(held map[string]any) error {
	age, err := crd.Compare(t.Desired.Fields(), held)
	switch age {
	case crd.Other:
		t.Facts = append(t.Facts, OtherThanCluster)
	case crd.Older:
		t.Facts = append(t.Facts, OlderThanCluster)
	}
	return err
}
