package cmd

import (
	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/review/gate"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
)

// gateFlags say which findings fail a run.
type gateFlags struct {
	failOn gate.FailOn
	allow  cmdline.Allow
}

func (g *gateFlags) register(f *pflag.FlagSet) {
	cmdline.RegisterFailOn(f, &g.failOn)
	g.allow.Register(f)
}

func (g *gateFlags) allowed() (gate.Allowed, error) { return g.allow.Allowed() }
