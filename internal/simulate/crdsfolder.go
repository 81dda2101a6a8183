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
	if step.Desired.Err() != nil {
		step.Folder = FolderUnparsable
		return step, nil //nolint:nilerr // Helm does not read the file, so this is a finding.
	}
	live, err := p.read(ctx, step, true)
	if err != nil || !live.Exists() {
		return step, err
	}
	age, err := crd.Compare(step.Desired.Fields(), live.Object)
	step.Live, step.Folder = live, folderState(age)
	return step, err
}

func folderState(age crd.Age) FolderState {
	return map[crd.Age]FolderState{crd.Other: FolderDiffers, crd.Older: FolderOlder}[age]
}
