// Package helm describes charts, values and releases in the project's own types. Its packages v3 and
// v4 put Helm's two SDKs behind them.
package helm

import (
	"k8s.io/client-go/rest"

	"github.com/helm-diff2/helm-diff2/internal/render/valuereads"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Settings are Helm's global flags about repositories. An empty one leaves Helm's default or variable.
type Settings struct {
	RegistryConfig, RepositoryConfig, RepositoryCache, ContentCache string
}

// Source says where a chart comes from: the argument and the flags of `helm upgrade`.
type Source struct {
	// Chart is a folder, an archive, a URL, repo/name or an OCI reference.
	Chart, Version, Repo            string
	Devel, DependencyUpdate, Verify bool
	Keyring, Username, Password     string
	CAFile, CertFile, KeyFile       string
	InsecureSkipTLSVerify           bool
	PlainHTTP, PassCredentials      bool
	// FromLock makes DependencyUpdate fetch the versions of Chart.lock, as `helm dependency build` does.
	FromLock bool
}

// Constraint returns the version to ask a repository for.
func (s Source) Constraint() string {
	if s.Version == "" && s.Devel {
		return ">0.0.0-0"
	}
	return s.Version
}

// Options are the flags of `helm upgrade` that bear on rendering.
type Options struct {
	ReuseValues, ResetValues, ResetThenReuseValues bool
	EnableDNS, SkipSchemaValidation                bool
	// PostRenderer is a program in Helm 3, and the name of a plugin in Helm 4.
	PostRenderer     string
	PostRendererArgs []string
	// Invocation is the Helm that runs it.
	Invocation Invocation
	Labels     map[string]string
	// Defaults, if they are set, replace the chart's, and BuildMetadata that of its version, as Flux does when it packs one.
	Defaults      map[string]any
	BuildMetadata string
}

// Capabilities is what templates see as .Capabilities.
type Capabilities struct {
	Helm Version
	// KubeVersion alone is set offline, and parsed as Helm parses --kube-version.
	KubeVersion, KubeMajor, KubeMinor string
	// APIVersions is added to Helm's built-in list offline, and replaces it otherwise.
	APIVersions []string
	Offline     bool
}

// Request is one render.
type Request struct {
	Options
	Name, Namespace string
	// Values are the user's. They are not changed.
	Values map[string]any
	// Previous is the revision that an upgrade starts from, and nil for an install.
	Previous *Release
	// LastRevision is the number of the latest revision, which may be a failed one after Previous.
	LastRevision int
	Capabilities Capabilities
	// Lookup serves the lookup function of templates, and nothing else.
	Lookup *rest.Config
	// Later sets the templates' clock ahead, to show whether it matters.
	Later bool
	// Pins, if it is set, gives the random and clock values.
	Pins *Pins
	// MakesKey, if it is set, is called before a template makes a private key. Helm 3's SDK cannot tell.
	MakesKey func()
	// PostRendering is told what a failed post-renderer was given, as its error may quote that.
	PostRendering func(stream string)
}

// Rendered is the revision that Helm would store.
type Rendered struct {
	Chart plan.Chart
	// Manifest and Hooks are streams with Helm's "# Source:" comments.
	Manifest, Hooks string
	CRDs            []File
	// Parsed says that Helm has parsed Manifest as it stands; Helm 3 post-renders afterwards.
	Parsed bool
	// Values are the user's, with those that are carried over from the previous revision.
	Values   map[string]any
	Defaults Defaults
	// Volatile says that a second render might differ.
	Volatile bool
	// Record is what Helm would encode as JSON and store.
	Record any
}

// Release is one stored revision.
type Release struct {
	Name, Namespace string
	// Status is Helm's: deployed, failed, pending-upgrade and so on.
	Status string
	// Chart also holds the number of the revision.
	Chart plan.Chart
	// Manifest and Hooks are streams.
	Manifest, Hooks string
	// Values are the user's, and Defaults the chart's.
	Values, Defaults map[string]any
	// Changelog is the chart's ChangesAnnotation. SubchartVersions holds those that its lock or its Chart.yaml gives.
	Changelog        string
	SubchartVersions map[string]string
	// CRDs, Files and Outline decode the record again, for the files of the top chart, as Helm stores no subchart's.
	// They are nil where there is no record.
	CRDs, Files func() ([]File, error)
	Outline     func() valuereads.Chart
	// ServerSide says that Helm 4 applied the revision on the server.
	ServerSide bool
	// Labels are those of the record that the user gave.
	Labels map[string]string
}
