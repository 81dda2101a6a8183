package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
)

const maxSavedMiB = 512

// ErrDamaged is wrapped by Read when the input is not a whole plan.
var ErrDamaged = errors.New("not a whole plan; save it again with --output plan")

// VersionError is returned by Read for a plan of a later schema version.
type VersionError struct{ Version int }

func (e *VersionError) Error() string {
	return fmt.Sprintf("the plan has schema version %d, and this helm-diff2 reads up to version %d; update helm-diff2",
		e.Version, SchemaVersion)
}

// Write writes the plan as JSON. Equal plans give equal bytes, and lists are never null.
func (p Plan) Write(w io.Writer) error {
	p.Releases = append([]Release{}, p.Releases...)
	for i := range p.Releases {
		r := &p.Releases[i]
		r.Hooks = append([]Hook{}, r.Hooks...)
		r.Changes = append([]Change{}, r.Changes...)
		r.Findings = append([]Finding{}, r.Findings...)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		SchemaVersion int       `json:"schemaVersion"`
		Impact        Impact    `json:"impact,omitempty"`
		Releases      []Release `json:"releases"`
	}{p.SchemaVersion, p.Impact(), p.Releases})
}

// Read reads what Write wrote, up to 512 MiB. Fields that it does not know are passed over.
func Read(r io.Reader) (Plan, error) {
	text, err := textfile.From(r, "the plan", maxSavedMiB)
	if err != nil {
		return Plan{}, err
	}
	data := []byte(text)
	// The version is read alone, as the rest of a later plan may have another shape.
	var head struct {
		SchemaVersion int `json:"schemaVersion"`
	}
	if err := kjson.Unmarshal(data, &head); err != nil {
		return Plan{}, fmt.Errorf("%w: %w", err, ErrDamaged)
	}
	if head.SchemaVersion > SchemaVersion {
		return Plan{}, &VersionError{Version: head.SchemaVersion}
	}
	var p Plan
	if err = kjson.Unmarshal(data, &p); err == nil {
		err = p.validate()
	}
	if err != nil {
		return Plan{}, fmt.Errorf("%w: %w", err, ErrDamaged)
	}
	return p, nil
}

func (p Plan) validate() error {
	if p.SchemaVersion < 1 || p.Releases == nil {
		return errors.New("schemaVersion or releases is missing")
	}
	for i, release := range p.Releases {
		if err := release.validate(); err != nil {
			return fmt.Errorf("release %d: %w", i+1, err)
		}
	}
	return nil
}

// validate refuses whatever could turn a saved plan's verdict into a milder one.
func (r Release) validate() error {
	switch {
	case r.Name == "" || r.Changes == nil || r.Findings == nil:
		return errors.New("name, changes or findings is missing")
	case !slices.Contains([]Operation{Install, Upgrade, Uninstall, Compare}, r.Operation):
		return fmt.Errorf("unknown operation %q", r.Operation)
	case !slices.Contains([]Status{Unchanged, Changed, Blocked, Failed}, r.Status):
		return fmt.Errorf("unknown status %q", r.Status)
	case !slices.Contains([]Severity{"", Blocker, Warning}, r.Rules.FailOn):
		return fmt.Errorf("unknown failOn %q", r.Rules.FailOn)
	case r.Rules.MaxImpact != "" && !slices.Contains(Impacts(), r.Rules.MaxImpact):
		return fmt.Errorf("unknown maxImpact %q", r.Rules.MaxImpact)
	case r.Status == Unchanged && len(r.Changes) > 0:
		return errors.New("the status is unchanged, yet there are changes")
	}
	for _, change := range r.Changes {
		if !slices.Contains([]Action{Add, Update, Remove, Adopt, Orphan}, change.Action) {
			return fmt.Errorf("unknown action %q", change.Action)
		}
	}
	for _, finding := range r.Findings {
		if !slices.Contains([]Severity{Blocker, Warning, Note}, finding.Severity) {
			return fmt.Errorf("unknown severity %q", finding.Severity)
		}
		if finding.Severity == Blocker && r.Status != Blocked && r.Status != Failed {
			return fmt.Errorf("the status is %s, yet there is a blocker", r.Status)
		}
	}
	return nil
}
