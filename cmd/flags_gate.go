package cmd

import (
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/review/gate"
	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
)

// gateFlags say which findings fail a run.
type gateFlags struct {
	failOn            gate.FailOn
	allow, allowFiles []string
}

func (g *gateFlags) register(f *pflag.FlagSet) {
	f.Var(&g.failOn, "fail-on", "exit with 3 on a finding of this severity or worse, or with one of these codes: blocker,data-loss")
	f.StringArrayVar(&g.allow, "allow", nil, "accept a finding, so that it stays in view and fails no run: 'CODE [KIND[/NAME]]' (repeatable)")
	f.StringArrayVar(&g.allowFiles, "allow-file", nil, "read the findings to accept from a file, one a line (repeatable)")
}

func (g *gateFlags) allowed() (gate.Allowed, error) {
	var allowed gate.Allowed
	for _, text := range g.allow {
		rule, err := gate.ParseRule(text)
		if err != nil {
			return nil, fmt.Errorf("--allow: %w", err)
		}
		allowed = append(allowed, rule)
	}
	for _, path := range g.allowFiles {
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
