package check

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Proof is the way to find out whether the old side has a finding too.
type Proof int

// The proofs.
const (
	// NoProof is for what always counts: a blocker, what this very deploy does, and what someone has done to the cluster.
	NoProof Proof = iota
	// ByNotes is that the old side came with the same note.
	ByNotes
	// ByInstall is that the old side gets the same finding when it is installed.
	ByInstall
	// ByRewrite is that the cluster gives the same answer when the old object is written again.
	ByRewrite
	// ByRenders is that the old side's object differs between two renders too.
	ByRenders
)

// ProofFor returns the one that can show a finding not to be new. Only a finding about what a side holds has one, so a code
// that is not named here always counts. value-unused is missing as it tells its old keys from the new ones itself.
func ProofFor(finding plan.Finding) Proof {
	if finding.Severity == plan.Blocker {
		return NoProof
	}
	if finding.Object == nil {
		if finding.Code == plan.NotChecked || finding.Code == plan.VersionRange {
			return ByNotes
		}
		return NoProof
	}
	switch finding.Code {
	case plan.Policy, plan.Schema, plan.Duplicate, plan.APIDeprecated, plan.NotApplied:
		return ByInstall
	case plan.APIWarning:
		return ByRewrite
	case plan.UnstableRender:
		// Each upgrade draws such a Secret's passwords and keys anew, and so does this one.
		if finding.Object.Kind != "Secret" {
			return ByRenders
		}
	}
	return NoProof
}

// Among reports whether one of the others says the same of the same object.
func Among(finding plan.Finding, others []plan.Finding) bool {
	return slices.ContainsFunc(others, func(other plan.Finding) bool {
		sameObject := finding.Object != nil && other.Object != nil && *finding.Object == *other.Object || finding.Object == other.Object
		// An install fails on the duplicate that an upgrade passes.
		sameWords := finding.Message == other.Message || finding.Code == plan.Duplicate
		return sameObject && finding.Code == other.Code && sameWords
	})
}

// NotesOf returns those that a side brings with it.
func NotesOf(one side.Side, wording Wording) []plan.Finding {
	in := Input{Wording: wording}
	in.To = one
	return slices.Concat(notChecked(&in), versionRange(&in))
}

// WasUnstable reports whether an object is among those of the old side that differ between renders. One whose name is
// itself random is known by its template.
func WasUnstable(object plan.Object, from side.Side, unstable []*manifest.Object) bool {
	deployed := func(kind, name string) *manifest.Object {
		if i := slices.IndexFunc(from.Objects, func(o *manifest.Object) bool { return o.Kind == kind && o.Name == name }); i >= 0 {
			return from.Objects[i]
		}
		return nil
	}
	old := deployed(object.Kind, object.Name)
	return old != nil && slices.ContainsFunc(unstable, func(o *manifest.Object) bool {
		hasRandomName := o.Source == old.Source && deployed(o.Kind, o.Name) == nil
		return o.Kind == old.Kind && (o.Name == old.Name || hasRandomName)
	})
}
