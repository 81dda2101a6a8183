package cmd

import (
	"os"

	"github.com/spf13/pflag"

	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
)

// operationFlags say how Helm will run, and how closely to look. Each command registers those that it has.
type operationFlags struct {
	flags  simulate.Flags
	dryRun string
}

// register adds those that upgrade, rollback and uninstall share.
func (o *operationFlags) register(f *pflag.FlagSet) {
	f.VarPF(newChoice(&o.dryRun, "", "client", "none", "server").withBool("client", "none"), "dry-run", "",
		"client: ask no cluster; none: only read; server: also use lookup and dry-run writes").NoOptDefVal = "client"
	f.BoolVar(&o.flags.ThreeWay, "three-way-merge", false, "compare the live objects with what they will be")
	f.BoolVar(&o.flags.CheckPermissions, "check-permissions", false, "these credentials will deploy: list the rights that they lack")
	f.BoolVar(&o.flags.NoHooks, "no-hooks", false, "leave out hooks")
	admissionFlags{&o.flags.Admission}.register(f)
}

// registerWriting adds those of upgrade and rollback.
func (o *operationFlags) registerWriting(f *pflag.FlagSet) {
	f.Var(newChoice(&o.flags.ServerSide, "auto", "true", "false", "auto"), "server-side", "whether Helm 4 applies on the server: true, false, auto")
	f.BoolVar(&o.flags.ForceConflicts, "force-conflicts", false, "Helm 4 takes fields from other managers")
	f.BoolVar(&o.flags.ForceReplace, "force-replace", false, "Helm replaces objects and does not patch them")
	f.BoolVar(&o.flags.ForceReplace, "force", false, "the same as --force-replace")
	f.IntVar(&o.flags.HistoryMax, "history-max", v4.Environment().MaxHistory, "revisions that Helm keeps; 0 keeps all")
}

func (o *operationFlags) options(out *output) simulate.Flags {
	flags := o.flags
	flags.DryRun = map[string]simulate.DryRun{"client": simulate.DryRunClient, "none": simulate.DryRunNone, "server": simulate.DryRunServer}[o.dryRun]
	flags.ThreeWay = flags.ThreeWay || flags.TakeOwnership
	flags.ServerChecks = out.failOn != ""
	flags.ForceConflictsIfServerSide = os.Getenv("HELM_DIFF_FORCE_CONFLICTS") == "true"
	return flags
}
