package cmd

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/review/gate"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
	"github.com/helm-diff2/helm-diff2/plan"
)

// gateFlags say which findings and which impact fail a run.
type gateFlags struct {
	failOn gate.FailOn
	// alsoFailOn adds to a list from anywhere, where --fail-on would replace that of a variable or of the settings file.
	alsoFailOn gate.FailOn
	maxImpact  plan.Impact
	allow      cmdline.Allow
}

func (g *gateFlags) register(f *pflag.FlagSet) {
	cmdline.RegisterFailOn(f, &g.failOn)
	f.Var(&g.alsoFailOn, "also-fail-on", "add to the list of --fail-on, wherever that comes from")
	cmdline.RegisterMaxImpact(f, &g.maxImpact)
	g.allow.Register(f)
}

// joinLists makes --also-fail-on part of --fail-on, which each release of a batch reads for itself.
func (g *gateFlags) joinLists(f *pflag.FlagSet) error {
	if g.alsoFailOn == "" {
		return nil
	}
	words := slices.Concat(g.failOn.Words(), g.alsoFailOn.Words())
	g.failOn = ""
	return f.Set("fail-on", strings.Join(words, ","))
}

func (g *gateFlags) allowed() (gate.Allowed, error) { return g.allow.Allowed() }
