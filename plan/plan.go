// Package plan holds the answer of helm-diff2 as plain data, and its JSON.
package plan

import (
	"cmp"
	"slices"
)

// SchemaVersion is the version of the JSON that this package writes.
// Within one version, later releases only add fields.
const SchemaVersion = 1

// Plan says what would happen to one release or to many.
type Plan struct {
	SchemaVersion int       `json:"schemaVersion"`
	Releases      []Release `json:"releases"`
}

// New returns a plan of the current schema version.
func New(releases ...Release) Plan {
	return Plan{SchemaVersion: SchemaVersion, Releases: releases}
}

// Operation is what a plan previews.
type Operation string

// The operations. Compare sets two states side by side; nothing is run.
const (
	Install   Operation = "install"
	Upgrade   Operation = "upgrade"
	Uninstall Operation = "uninstall"
	Compare   Operation = "compare"
)

// Status is the verdict on one release.
type Status string

// The verdicts, from best to worst.
const (
	Unchanged Status = "unchanged"
	Changed   Status = "changed"
	Blocked   Status = "blocked"
	Failed    Status = "error"
)

// Release is the plan for one Helm release.
type Release struct {
	Name        string    `json:"name"`
	Namespace   string    `json:"namespace"`
	KubeContext string    `json:"kubeContext"`
	Operation   Operation `json:"operation"`
	// From is nil for an install, and To for an uninstall.
	From *Chart `json:"from"`
	To   *Chart `json:"to"`
	// Hooks lists the hooks that will run, in order.
	Hooks  []Hook `json:"hooks"`
	Status Status `json:"status"`
	// Impact is empty in a plan that was saved without one. ImpactReason says why it is not lower.
	Impact       Impact `json:"impact,omitempty"`
	ImpactReason string `json:"impactReason,omitempty"`
	// Error says why there is no answer, when Status is Failed.
	Error    string    `json:"error"`
	Changes  []Change  `json:"changes"`
	Findings []Finding `json:"findings"`
	// Rollouts has one for each workload with running pods whose template changes.
	Rollouts []Rollout `json:"rollouts,omitempty"`
	// Ignored counts the differences that ignore rules took out of Changes.
	Ignored int `json:"ignored,omitempty"`
	// RollbackTo is the revision that a rollback brings back. The operation is then Compare.
	RollbackTo int `json:"rollbackTo,omitempty"`
	// Environment is the helmfile's, if one was named.
	Environment string `json:"environment,omitempty"`
	// Target names the list, helmfile or cluster folder that has the release, where a report may hold several.
	Target string `json:"target,omitempty"`
	// Rules are those that the release has for itself in a batch.
	Rules Rules `json:"rules,omitzero"`
	// DeclaredBy is the HelmRelease, Kustomization or Application behind an entry of Flux or Argo CD.
	DeclaredBy *Object `json:"declaredBy,omitempty"`
	// SameInputs marks a release that was not rendered, as its inputs are the same on both sides of --base.
	SameInputs bool `json:"sameInputs,omitempty"`
	// Why holds what changed among the release's inputs.
	Why Why `json:"why,omitzero"`
	// Binding is set in a plan that is saved.
	Binding *Binding `json:"binding,omitempty"`
}

// Declarer returns DeclaredBy, or the zero value.
func (r Release) Declarer() Object { return *cmp.Or(r.DeclaredBy, &Object{}) }

// Rules hold for one release, beside the flags of the command that prints its plan.
type Rules struct {
	// FailOn is the threshold of --fail-on, or empty.
	FailOn Severity `json:"failOn,omitempty"`
	// FailOnAlso is the rest of its list, with commas: codes, or the severity "note".
	FailOnAlso       string `json:"failOnAlso,omitempty"`
	DetailedExitCode bool   `json:"detailedExitCode,omitempty"`
	// MaxImpact is that of --max-impact, or empty.
	MaxImpact Impact `json:"maxImpact,omitempty"`
	// Context, if it is set, is the number of unchanged lines to show around a change.
	Context        *int `json:"context,omitempty"`
	ExpandEmbedded bool `json:"expandEmbedded,omitempty"`
}

// Chart is one side of a release: the chart, and the revision that holds it (0 if none does).
type Chart struct {
	Name       string `json:"chart"`
	Version    string `json:"version"`
	AppVersion string `json:"appVersion"`
	Revision   int    `json:"revision"`
}

// Hook is one run of a hook.
type Hook struct {
	Event string `json:"event"`
	Kind  string `json:"kind"`
	Name  string `json:"name"`
}

// Status returns the worst verdict on any of the plan's releases.
func (p Plan) Status() Status {
	for _, status := range []Status{Failed, Blocked, Changed} {
		if slices.ContainsFunc(p.Releases, func(r Release) bool { return r.Status == status }) {
			return status
		}
	}
	return Unchanged
}
