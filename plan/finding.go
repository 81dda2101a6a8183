package plan

// Severity says how much a finding matters.
type Severity string

// The severities. A blocker means that the real Helm will fail.
const (
	Blocker Severity = "blocker"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Code is the stable name of a kind of finding.
type Code string

// The codes; docs/findings.md explains each.
const (
	NotOwned         Code = "not-owned"
	ImmutableField   Code = "immutable-field"
	FieldConflict    Code = "field-conflict"
	Rejected         Code = "rejected"
	StoredAPIRemoved Code = "stored-api-removed"
	ReleaseState     Code = "release-state"
	ReleaseTooLarge  Code = "release-too-large"
	CRDOrder         Code = "crd-order"
	CRDNotUpgraded   Code = "crd-not-upgraded"
	DataLoss         Code = "data-loss"
	Orphaned         Code = "orphan"
	Renamed          Code = "renamed"
	OwnedElsewhere   Code = "owned-elsewhere"
	NotApplied       Code = "not-applied"
	Duplicate        Code = "duplicate"
	UnstableRender   Code = "unstable-render"
	ValuesDropped    Code = "values-dropped"
	ValueObsolete    Code = "value-obsolete"
	UnknownKind      Code = "unknown-kind"
	Schema           Code = "schema"
	Drift            Code = "drift"
	Restarts         Code = "restarts"
	CRDPending       Code = "crd-pending"
	NotChecked       Code = "not-checked"
	Forbidden        Code = "forbidden"
	APIWarning       Code = "api-warning"
	APIRemoved       Code = "api-removed"
	APIDeprecated    Code = "api-deprecated"
	Policy           Code = "policy"
	PodsRefused      Code = "pods-refused"
	MissingReference Code = "missing-reference"
	CRDBreaking      Code = "crd-breaking"
	VersionJump      Code = "version-jump"
	Unlisted         Code = "unlisted"
	ValueUnused      Code = "value-unused"
	PlanDiffers      Code = "plan-differs"
	VersionRange     Code = "version-range"
	WaitNeverEnds    Code = "wait-never-ends"
	RulesChanged     Code = "rules-changed"
	NoEndpoints      Code = "no-endpoints"
	Downtime         Code = "downtime"
	StrayEndpoints   Code = "stray-endpoints"
	BrokenRoute      Code = "broken-route"
	RolloutStuck     Code = "rollout-stuck"
	StaleConfig      Code = "stale-config"
	ReplicasReset    Code = "replicas-reset"
	DrainBlocked     Code = "drain-blocked"
	AddressChanges   Code = "address-changes"
	TokenRevoked     Code = "token-revoked"
	DataLeftBehind   Code = "data-left-behind"
	PasswordMismatch Code = "password-mismatch"
	RevertsEdit      Code = "reverts-edit"
	ImageMissing     Code = "image-missing"
	OtherResources   Code = "other-resources"
)

// Codes returns all the codes.
func Codes() []Code {
	return []Code{
		NotOwned, ImmutableField, FieldConflict, Rejected, StoredAPIRemoved, ReleaseState, ReleaseTooLarge, CRDOrder, CRDNotUpgraded,
		DataLoss, Orphaned, Renamed, OwnedElsewhere, NotApplied, Duplicate, UnstableRender, ValuesDropped, ValueObsolete, UnknownKind,
		Schema, Drift, Restarts, CRDPending, NotChecked, Forbidden, APIWarning, APIRemoved, APIDeprecated, Policy, PodsRefused,
		MissingReference, CRDBreaking, VersionJump, Unlisted, ValueUnused, PlanDiffers, VersionRange, WaitNeverEnds,
		RulesChanged, NoEndpoints, Downtime, StrayEndpoints, BrokenRoute, RolloutStuck, StaleConfig, ReplicasReset, DrainBlocked,
		AddressChanges, TokenRevoked, DataLeftBehind, PasswordMismatch, RevertsEdit, ImageMissing, OtherResources,
	}
}

// Finding is something about an operation that a diff of objects does not show.
type Finding struct {
	Code     Code     `json:"code"`
	Severity Severity `json:"severity"`
	// Object is nil for a finding about the whole release.
	Object  *Object `json:"object"`
	Message string  `json:"message"`
	// Fix is shell text that can be pasted: commands, and advice in lines that start with "#".
	Fix string `json:"fix"`
	// Fatal marks a blocker that helm-diff refuses too. It gives exit status 1 unless it is accepted or --fail-on gives 3.
	Fatal bool `json:"fatal,omitempty"`
	// Accepted marks a finding that --allow names. It stays in view, and does not count for --fail-on.
	Accepted bool `json:"accepted,omitempty"`
	// Existing marks a warning or a note that the old side has too. Reports fold it, and it does not count for --fail-on.
	Existing bool `json:"existing,omitempty"`
}

// Counts reports whether the finding can fail a run: it is not accepted, and it is new or a blocker.
func (f Finding) Counts() bool { return !f.Accepted && (!f.Existing || f.Severity == Blocker) }

// Reaches reports whether the finding fails a run with --fail-on set to the threshold.
// A check that could not run counts as a warning here, as it may hide anything.
func (f Finding) Reaches(threshold Severity) bool {
	if threshold == Warning {
		return f.Severity != Note || f.Code == NotChecked
	}
	return threshold == Blocker && f.Severity == Blocker
}
