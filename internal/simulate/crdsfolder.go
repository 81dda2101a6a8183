package simulate

import (
	"context"

	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
)

// FolderState says how a file of crds/ that Helm will not apply stands to the cluster.
type FolderState int

// The states.
const (
	// FolderAgrees is also the state of every other object, and of a file that was not compared.
	FolderAgrees FolderState = iota
	FolderNotInCluster
	FolderDiffers
	// FolderOlder files would take the cluster's definition back.
	FolderOlder
	FolderUnparsable
)

func (p predictor) compareWithFolder(ctx context.Context, step Step) (Step, error) {
	skipped := p.Flags.SkipCRDs && step.Live.Gone()
	if skipped || !crd.Is(step.Desired) || !step.Live.Known() {
		return step, nil
	}
	if step.Live.Gone() {
		step.Folder = FolderNotInCluster
		return step, nil
	}
	// Generators stamp their version on a CRD. Where that differs, megabytes of schema need no decoding.
	age := crd.CompareStamps(step.Desired.Metadata(), step.Live.Object["metadata"])
	if age == crd.Same {
		found, known := p.CRDAges.Of(step.Desired, step.Live.Object)
		if showsLive := p.Flags.IncludeCRDs && found != crd.Same; known && !showsLive {
			step.Folder = folderState(found)
			return step, nil
		}
	}
	if age == crd.Same || p.Flags.IncludeCRDs {
		if step.Desired.Err() != nil {
			step.Folder = FolderUnparsable
			return step, nil //nolint:nilerr // Helm does not read the file, so this is a finding.
		}
		live, err := p.read(ctx, step, true)
		if err != nil || !live.Exists() {
			return step, err
		}
		step.Live = live
	}
	var err error
	if age == crd.Same {
		if age, err = crd.Compare(step.Desired.Fields(), step.Live.Object); err == nil {
			p.CRDAges.Add(step.Desired, step.Live.Object, age)
		}
	}
	step.Folder = folderState(age)
	return step, err
}

func folderState(age crd.Age) FolderState {
	return map[crd.Age]FolderState{crd.Other: FolderDiffers, crd.Older: FolderOlder}[age]
}
