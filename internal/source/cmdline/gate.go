package cmdline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/review/gate"
	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
	"github.com/helm-diff2/helm-diff2/plan"
)

// RegisterFailOn adds the flag that says which findings fail a run.
func RegisterFailOn(f *pflag.FlagSet, failOn *gate.FailOn) {
	f.Var(failOn, "fail-on", "exit with 3 on a finding of this severity or worse, or with one of these codes: blocker,data-loss")
}

// RegisterMaxImpact adds the flag that says which impact fails a run.
func RegisterMaxImpact(f *pflag.FlagSet, most *plan.Impact) {
	var levels []string
	for _, impact := range plan.Impacts() {
		levels = append(levels, string(impact))
	}
	f.Var(NewChoice((*string)(most), "", levels...), "max-impact", "exit with 3 if the impact is above this `LEVEL`: "+strings.Join(levels, ", "))
}

// Allow is the flags that accept findings.
type Allow struct{ rules, files []string }

// Register adds them.
func (a *Allow) Register(f *pflag.FlagSet) {
	f.StringArrayVar(&a.rules, "allow", nil, "accept a finding, so that it stays in view and fails no run: 'CODE [KIND[/NAME]] [release=NAME] [environment=NAME]' (repeatable)")
	f.StringArrayVar(&a.files, "allow-file", nil, "read the findings to accept from a file, one a line (repeatable)")
}

// Allowed returns the rules by which findings are accepted.
func (a *Allow) Allowed() (gate.Allowed, error) {
	var allowed gate.Allowed
	for _, text := range a.rules {
		rule, err := gate.ParseRule(text)
		if err != nil {
			return nil, fmt.Errorf("--allow: %w", err)
		}
		allowed = append(allowed, rule)
	}
	for _, path := range a.files {
		text, err := textfile.Read(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read the findings to accept: %w", err)
		}
		rules, err := gate.ParseRules(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		allowed = slices.Concat(allowed, rules)
	}
	return allowed, nil
}
