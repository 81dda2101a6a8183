package deploy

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

// MergeMode says where a write is worked out.
type MergeMode int

// The modes. MergeAuto is on the server as far as DryRun and the credentials allow.
const (
	MergeAuto MergeMode = iota
	MergeOnClient
	MergeOnServer
)

// Checks say how closely a plan looks at a script.
type Checks struct {
	DryRun    DryRun
	MergeMode MergeMode
	// ThreeWay compares the live objects with what they will be, and not the stored manifests with the new ones.
	ThreeWay bool
	// ServerChecks runs the checks that need dry-run writes in a stored comparison too.
	ServerChecks bool
	// CheckPermissions says that the credentials which plan are those that will deploy.
	CheckPermissions bool
	// CheckImages asks registries about the images that change.
	CheckImages bool
	// DisableValidation takes kinds and namespaces that the cluster lacks to be there in time.
	DisableValidation bool
	// IncludeCRDs compares a chart's crds/ too.
	IncludeCRDs bool
	Admission   Admission
}

// Admission names rules that a write must pass besides those of the cluster as it is.
type Admission struct {
	// PolicyPaths are files and folders of a team's own policies.
	PolicyPaths []string
	// TargetKubeVersion is a Kubernetes that the cluster is to be upgraded to, or empty.
	TargetKubeVersion string
}

// Merges reports whether each object is read and merged, and not only its manifests compared.
func (c Checks) Merges() bool {
	return c.ThreeWay || c.ServerChecks || c.CheckPermissions || len(c.Admission.PolicyPaths) > 0
}

// AllowsDryRunWrites reports whether a write may be tried on the server.
func (c Checks) AllowsDryRunWrites() bool {
	return (c.DryRun == DryRunDefault || c.DryRun == DryRunServer) && c.MergeMode != MergeOnClient
}

// RequiresDryRunWrites reports whether it is an error that a write may not be tried.
func (c Checks) RequiresDryRunWrites() bool {
	return c.DryRun == DryRunServer || c.MergeMode == MergeOnServer
}

// AsksCluster reports whether the cluster is asked about the objects.
func (c Checks) AsksCluster() bool { return c.DryRun != DryRunClient }

// Flags are the user's: the checks, and those of Helm's commands that bear on what is written.
type Flags struct {
	Checks

	// Install is Helm's flag. AllowUnreleased is the same from a tool that may create the namespace unasked.
	Install, AllowUnreleased, CreateNamespace bool
	NoHooks, SkipCRDs, TakeOwnership          bool
	DisableOpenAPIValidation                  bool

	// ServerSide is "true", "false" or "auto".
	ServerSide                   string
	ForceReplace, ForceConflicts bool
	// ForceConflictsIfServerSide is for a setting that holds for many releases, of either method.
	ForceConflictsIfServerSide bool

	// Wait is the value of --wait, or empty. RollbackOnFailure is Helm 3's --atomic, and implies a wait.
	Wait                           string
	WaitForJobs, RollbackOnFailure bool

	// Labels go on the release's record. HistoryMax is the number of records to keep, or 0 for all.
	Labels     map[string]string
	HistoryMax int
	// KeepHistory and Cascade are those of an uninstall.
	KeepHistory bool
	Cascade     string
}

// MayInstall reports whether an upgrade of a release that does not exist is an install.
func (f Flags) MayInstall() bool { return f.Install || f.AllowUnreleased }
