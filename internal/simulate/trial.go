package simulate

import (
	"cmp"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
)

// trial is an outcome while it is worked out.
type trial struct {
	Outcome
	// namesake is the deletion of another item of its name, if that comes before its write.
	namesake *deploy.Delete
	// sentToServer says that its write was tried as a dry-run.
	sentToServer bool
	// objection is the deployer's own, and validation what the server's would say if the server was not asked.
	objection  deploy.Objection
	validation verdict
}

// trialsOf returns one for each item, with the actions that the first pass tries.
func trialsOf(script deploy.Script) []*trial {
	trials, byItem := make([]*trial, len(script.Items)), map[*deploy.Item]*trial{}
	for i, item := range script.Items {
		trials[i] = &trial{Outcome: Outcome{Item: *item}}
		byItem[item] = trials[i]
	}
	pruned := map[key]*deploy.Delete{}
	for _, action := range script.Actions {
		switch action := action.(type) {
		case *deploy.Write:
			if t := byItem[action.Item]; t.Write == nil {
				t.Write, t.namesake = action, pruned[keyOf(t.Desired)]
			}
		case *deploy.Delete:
			if action.Purpose == deploy.Prune || action.Purpose == deploy.Reinstall || action.Purpose == deploy.ForceReplace {
				byItem[action.Item].Delete, pruned[keyOf(action.Item.Object())] = action, action
			}
		}
	}
	return trials
}

// accepted reports whether the server has said yes to the dry-run.
func (t *trial) accepted() bool { return t.sentToServer && t.Merged.Refusal == nil }

// unexpected reports whether the deployer comes upon a live object that is new to the manifest, with no check before.
func (t *trial) unexpected() bool {
	return t.Write.Adoption == deploy.AdoptUnchecked && t.Stored == nil && !t.Repeat && t.Live.Exists()
}

// decide settles what the script leaves to the live object: whether it is written, adopted or kept.
func (t *trial) decide() {
	if t.Delete != nil {
		t.Kept = keptBy(t.Delete, t.Live)
	}
	if t.Write == nil {
		return
	}
	t.Written = t.Write.Verb != deploy.CreateIfMissing || t.before() == nil
	mayAdopt := t.Write.Adoption != deploy.AdoptOwned || t.Owner.Owns(t.Live.Object)
	t.Adopted = t.Written && t.New() && !t.Repeat && t.Live.Exists() && mayAdopt
	if t.objection = t.Write.Objection; t.objection == nil && t.Adopted {
		t.objection = t.Write.ObjectionIfAdopted
	}
}

func keptBy(deletion *deploy.Delete, live Live) deploy.Kept {
	object := cmp.Or(deletion.Item.Stored, deletion.Item.Desired)
	if live.Exists() {
		object = object.With(live.Object, "")
	}
	switch {
	case deletion.LooksFirst && live.State == Unconvertible:
		return deploy.Kept{Because: deploy.Unreadable}
	case deletion.SparesUnowned && live.Exists() && !deletion.Item.Owner.Owns(live.Object):
		return deploy.Kept{Because: deploy.NotOwned}
	case deletion.Keeps != nil:
		return deletion.Keeps(object)
	}
	return deploy.Kept{}
}

// validate does in the server's place what needs no request. It decodes only what changes.
func (t *trial) validate(operation deploy.Operation, kubernetes admission.Version) {
	writtenBefore := t.Merged == nil && t.SameText() && operation.Old != deploy.OldNotDeployed
	switch {
	case !operation.Runs() || !t.Written || writtenBefore:
		t.objection = nil
	case t.objection == nil && !t.accepted() && t.Part != deploy.InHousekeeping:
		t.validation = validator{old: operation.Old, kubernetes: kubernetes}.validate(t.Outcome)
	}
}
