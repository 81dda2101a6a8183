package simulate

import (
	"cmp"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// definitions are the CRDs that are still to come, by the time at which they do.
type definitions struct {
	// first are there when the deployer starts, made are those that the script has written so far, and own all that it writes.
	first, made, own crd.Set
	// late are all others that are known.
	late crd.Set
}

func (s setting) definitionsFor(trials []*trial) definitions {
	all := definitions{first: slices.Clip(s.around.Pending), late: slices.Concat(s.around.Late, s.script.To.Definitions())}
	for _, t := range trials {
		if looksUpKind(t) && !t.SameText() {
			all.own = append(all.own, ownDefinition(t)...)
		}
	}
	return all
}

// bringing says whether a kind that the cluster lacks comes in time for the item's write, and with which CRD.
func (d definitions) bringing(t *trial) (Serving, *crd.Definition) {
	inTime := d.first.Serving(t.Desired)
	switch t.Write.Reading.Lookup {
	case deploy.InTurn:
		inTime = cmp.Or(d.made.Serving(t.Desired), inTime)
	case deploy.AfterCRDs:
		inTime = cmp.Or(d.made.Serving(t.Desired), d.own.Serving(t.Desired), inTime)
	}
	if inTime != nil {
		return Pending, inTime
	}
	if late := d.late.Serving(t.Desired); late != nil {
		return Late, late
	}
	return Unknown, nil
}

func looksUpKind(t *trial) bool { return t.Write != nil && t.Write.Reading.Lookup != deploy.Never }

// ownDefinition returns the item's desired object if that is a CRD.
func ownDefinition(t *trial) crd.Set {
	return crd.Among([]*manifest.Object{t.Desired}, crd.Templates, "this release")
}
