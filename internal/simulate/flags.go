package simulate

// DryRun says how much a plan may ask of the cluster.
type DryRun int

// The modes; docs/upgrade.md has the table.
const (
	// DryRunDefault is DryRunServer as far as the credentials allow.
	DryRunDefault DryRun = iota
	DryRunClient
	DryRunNone
	DryRunServer
)

func (d DryRun) allowsDryRunWrites() bool { return d == DryRunDefault || d == DryRunServer }

// Flags are the user's choices about an operation, and about how closely to look at it.
type Flags struct {
	DryRun   DryRun
	ThreeWay bool
	// ServerChecks runs the checks that need dry-run writes in a stored comparison too.
	ServerChecks bool
	// CheckPermissions says that the credentials which plan are those that will deploy.
	CheckPermissions bool
	Admission        Admission

	// Install is Helm's flag. AllowUnreleased is the same from a tool that may create the namespace unasked.
	Install, AllowUnreleased, CreateNamespace bool
	NoHooks, SkipCRDs, IncludeCRDs            bool
	TakeOwnership                             bool
	// DisableValidation makes unknown kinds a warning. DisableOpenAPIValidation is Helm's own flag.
	DisableValidation, DisableOpenAPIValidation bool

	// ServerSide is "true", "false" or "auto".
	ServerSide                   string
	ForceReplace, ForceConflicts bool
	// ForceConflictsIfServerSide is for a setting that holds for many releases, of either method.
	ForceConflictsIfServerSide bool

	// Labels go on the release's record. HistoryMax is the number of records to keep, or 0 for all.
	Labels     map[string]string
	HistoryMax int
	// KeepHistory and Cascade are those of an uninstall.
	KeepHistory bool
	Cascade     string
}

// Admission names rules that a write must pass besides those of the cluster as it is.
type Admission struct {
	// PolicyPaths are files and folders of a team's own policies.
	PolicyPaths []string
	// TargetKubeVersion is a Kubernetes that the cluster is to be upgraded to, or empty.
	TargetKubeVersion string
}

// merges reports whether each object is read and merged, and not only its manifests compared.
func (f Flags) merges() bool {
	return f.ThreeWay || f.ServerChecks || f.CheckPermissions || len(f.Admission.PolicyPaths) > 0
}

// MayInstall reports whether an upgrade of a release that does not exist is an install.
func (f Flags) MayInstall() bool { return f.Install || f.AllowUnreleased }
