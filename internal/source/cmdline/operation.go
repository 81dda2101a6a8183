package cmdline

import (
	"os"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
)

// Operation is the flags that say how Helm will run, and how closely to look. Each command registers those that it has.
type Operation struct {
	Flags deploy.Flags
	// DryRun is the word that was given, or empty.
	DryRun    string
	mergeMode string
}

// Register adds those that upgrade, rollback and uninstall share.
func (o *Operation) Register(f *pflag.FlagSet) {
	f.VarPF(NewChoice(&o.DryRun, "", "client", "none", "server").WithBool("client", "none"), "dry-run", "",
		"client: ask no cluster; none: only read; server: also use lookup and dry-run writes").NoOptDefVal = "client"
	f.BoolVar(&o.Flags.ThreeWay, "three-way-merge", false, "compare the live objects with what they will be")
	f.Var(NewChoice(&o.mergeMode, "auto", "auto", "server", "client"), "three-way-merge-mode",
		"where --three-way-merge merges: client, server, or auto for the server if it may")
	f.BoolVar(&o.Flags.CheckPermissions, "check-permissions", false, "these credentials will deploy: list the rights that they lack")
	f.BoolVar(&o.Flags.NoHooks, "no-hooks", false, "leave out hooks")
	RegisterAdmission(f, &o.Flags.Admission)
	RegisterCheckImages(f, &o.Flags.Checks)
}

// RegisterWriting adds those of upgrade and rollback.
func (o *Operation) RegisterWriting(f *pflag.FlagSet) {
	f.Var(NewChoice(&o.Flags.ServerSide, "auto", "true", "false", "auto"), "server-side", "whether Helm 4 applies on the server: true, false, auto")
	f.BoolVar(&o.Flags.ForceConflicts, "force-conflicts", false, "Helm 4 takes fields from other managers")
	f.BoolVar(&o.Flags.ForceReplace, "force-replace", false, "Helm replaces objects and does not patch them")
	f.BoolVar(&o.Flags.ForceReplace, "force", false, "the same as --force-replace")
	f.IntVar(&o.Flags.HistoryMax, "history-max", v4.Environment().MaxHistory, "revisions that Helm keeps; 0 keeps all")
	f.StringVar(&o.Flags.Wait, "wait", "", "Helm waits until the objects are ready; Helm 4 also takes legacy and hookOnly")
	f.Lookup("wait").NoOptDefVal = "watcher"
	f.BoolVar(&o.Flags.WaitForJobs, "wait-for-jobs", false, "that wait includes the end of each Job")
}

// Options returns what the flags and the variables come to.
func (o *Operation) Options(out Output) deploy.Flags {
	flags := o.Flags
	flags.DryRun = map[string]deploy.DryRun{"client": deploy.DryRunClient, "none": deploy.DryRunNone, "server": deploy.DryRunServer}[o.DryRun]
	flags.ThreeWay = flags.ThreeWay || flags.TakeOwnership
	if flags.ThreeWay {
		flags.MergeMode = map[string]deploy.MergeMode{"client": deploy.MergeOnClient, "server": deploy.MergeOnServer}[o.mergeMode]
	}
	flags.ServerChecks = out.FailOn != "" || out.MaxImpact != ""
	flags.ForceConflictsIfServerSide = os.Getenv("HELM_DIFF_FORCE_CONFLICTS") == "true"
	return flags
}

// RegisterCheckImages adds the flag that lets a plan ask registries.
func RegisterCheckImages(f *pflag.FlagSet, checks *deploy.Checks) {
	f.BoolVar(&checks.CheckImages, "check-images", false, "ask the registries, with your logins, whether the images that change exist")
}

// RegisterAdmission adds the flags that name rules which a write must pass besides those of the cluster as it is.
func RegisterAdmission(f *pflag.FlagSet, rules *deploy.Admission) {
	f.StringArrayVar(&rules.PolicyPaths, "policy", nil, "a file or folder of ValidatingAdmissionPolicies that each write must pass (repeatable)")
	f.StringVar(&rules.TargetKubeVersion, "target-kube-version", "", "warn of the APIs that this Kubernetes no longer serves")
}
