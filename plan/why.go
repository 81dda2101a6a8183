package plan

// Why holds what changed among a release's inputs.
type Why struct {
	// Values lists the user's keys that changed. It has none of their values, which may be secret.
	Values []ValueChange `json:"values,omitempty"`
	// Defaults lists the defaults of the chart and its subcharts that changed, and that the user does not set.
	Defaults []DefaultChange `json:"defaults,omitempty"`
	// Changelogs holds the artifacthub.io/changes of the chart and of each subchart that has a new version.
	Changelogs []Changelog `json:"changelogs,omitempty"`
	// CausesUnknown says that no change has a Cause, as the new chart does not render with the old values.
	CausesUnknown bool `json:"causesUnknown,omitempty"`
	// OldRelease is the old side, where that is another release.
	OldRelease *ReleaseID `json:"oldRelease,omitempty"`
}

// ValueChange is a key that the user adds, changes or removes. A list counts as one value.
type ValueChange struct {
	Key    string `json:"key"`
	Action Action `json:"action"`
}

// DefaultChange is a default before and after. A nil side has no such default.
type DefaultChange struct {
	Key    string `json:"key"`
	Before any    `json:"before"`
	After  any    `json:"after"`
	// SwitchedOff marks a default in a table that has "enabled: false" on each side that has it.
	SwitchedOff bool `json:"switchedOff,omitempty"`
}

// Changelog is what one version of a chart says is new in it.
type Changelog struct {
	Chart   string           `json:"chart"`
	Version string           `json:"version"`
	Entries []ChangelogEntry `json:"entries"`
}

// ChangelogEntry may have a kind, such as "added", "removed" or "security".
type ChangelogEntry struct {
	Kind        string `json:"kind,omitempty"`
	Description string `json:"description"`
}

// ReleaseID names a release.
type ReleaseID struct {
	Name        string `json:"name"`
	Namespace   string `json:"namespace"`
	KubeContext string `json:"kubeContext"`
}

// Cause says which input changes an object.
type Cause string

// The causes.
const (
	ByChart  Cause = "chart"
	ByValues Cause = "values"
	ByBoth   Cause = "both"
)
