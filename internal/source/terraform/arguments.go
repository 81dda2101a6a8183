package terraform

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
)

// arguments are those of a helm_release, before or after the apply.
type arguments struct {
	Name, Namespace, Chart, Repository, Version, Keyring string

	Username         string `json:"repository_username"`
	Password         string `json:"repository_password"`
	CAFile           string `json:"repository_ca_file"`
	CertFile         string `json:"repository_cert_file"`
	KeyFile          string `json:"repository_key_file"`
	PassCredentials  bool   `json:"pass_credentials"`
	DependencyUpdate bool   `json:"dependency_update"`
	Devel, Verify    bool

	Values       []string
	Set          []assignment
	SetList      []listAssignment `json:"set_list"`
	SetSensitive []assignment     `json:"set_sensitive"`
	// WriteOnlyRevision is 0 where set_wo is not in use.
	WriteOnlyRevision int  `json:"set_wo_revision"`
	ResetValues       bool `json:"reset_values"`
	ReuseValues       bool `json:"reuse_values"`
	PostRender        struct {
		BinaryPath string `json:"binary_path"`
		Args       []string
	}

	Atomic, Wait, Replace bool
	CreateNamespace       bool `json:"create_namespace"`
	// DisableWebhooks is, for all its name, Helm's --no-hooks.
	DisableWebhooks          bool `json:"disable_webhooks"`
	DisableOpenAPIValidation bool `json:"disable_openapi_validation"`
	ForceUpdate              bool `json:"force_update"`
	MaxHistory               int  `json:"max_history"`
	RecreatePods             bool `json:"recreate_pods"`
	SkipCRDs                 bool `json:"skip_crds"`
	TakeOwnership            bool `json:"take_ownership"`
	UpgradeInstall           bool `json:"upgrade_install"`
	WaitForJobs              bool `json:"wait_for_jobs"`

	// Metadata is what the provider has read from the cluster, with the values as JSON.
	Metadata struct {
		Revision        int
		Version, Values string
	}

	provider provider
}

// provider is a range of its versions that behave alike.
type provider struct {
	major int
	helm  helm.Version
}

// providerOf goes by the arguments that a resource has, as a plan does not name the provider's version.
func providerOf(attributes map[string]any) provider {
	has := func(name string) bool { _, found := attributes[name]; return found }
	switch {
	case has("take_ownership"):
		return provider{major: 3, helm: helm.Version{Version: "v3.18", Patch: 5}}
	case has("set_wo_revision"):
		return provider{major: 3, helm: helm.Version{Version: "v3.17", Patch: 2}}
	}
	return provider{major: 2, helm: helm.Version{Version: "v3.15", Patch: 3}}
}

func decodeArguments(attributes map[string]any) (*arguments, error) {
	a := &arguments{provider: providerOf(attributes)}
	attributes = maps.Clone(attributes)
	// In 2.x these are blocks, and so lists of at most one.
	for _, name := range []string{"postrender", "metadata"} {
		if blocks, isList := attributes[name].([]any); isList {
			if delete(attributes, name); len(blocks) > 0 {
				attributes[name] = blocks[0]
			}
		}
	}
	text, _ := json.Marshal(attributes) // They have come from JSON.
	if json.Unmarshal(text, a) != nil || a.Name == "" {
		return nil, errors.New("its arguments are not those of the Helm provider 2 or 3")
	}
	a.Namespace = cmp.Or(a.Namespace, "default")
	return a, nil
}

func (a *arguments) release() merge.Release {
	return merge.Release{Namespace: a.Namespace, Name: a.Name}
}

// chart returns where the provider finds it, if Terraform runs in the folder root.
func (a *arguments) chart(root string) helm.Source {
	in := source.Release{Dir: root}
	chart := helm.Source{
		Chart: strings.TrimSpace(a.Chart), Version: strings.TrimSpace(a.Version), Devel: a.Devel, DependencyUpdate: a.DependencyUpdate,
		Verify: a.Verify, Keyring: cmp.Or(in.Path(a.Keyring), cmdline.DefaultKeyring()), Username: a.Username, Password: a.Password, PassCredentials: a.PassCredentials,
		CAFile: in.Path(a.CAFile), CertFile: in.Path(a.CertFile), KeyFile: in.Path(a.KeyFile),
	}
	switch address, err := url.ParseRequestURI(a.Repository); {
	case err == nil && address.Scheme == "oci":
		address.Path = path.Join(address.Path, chart.Chart)
		chart.Chart = address.String()
		return chart
	case err == nil:
		chart.Repo = a.Repository
		return chart
	case a.Repository != "" && !strings.Contains(chart.Chart, "/"):
		// The repository is a folder, or a name that `helm repo add` has given.
		chart.Chart = a.Repository + "/" + chart.Chart
	}
	chart.Chart = in.Reference(chart.Chart)
	if scheme := helm.Scheme(chart.Chart); isOnDisk(chart) || scheme != "" && scheme != "oci" {
		chart.Version = ""
	}
	return chart
}

func isOnDisk(chart helm.Source) bool { return filepath.IsAbs(chart.Chart) }

// options returns those of a render. An install has no values to reuse.
func (a *arguments) options(root string, updates bool) helm.Options {
	options := helm.Options{
		ResetValues: updates && a.ResetValues, ReuseValues: updates && a.ReuseValues,
		PostRenderer: a.PostRender.BinaryPath, PostRendererArgs: a.PostRender.Args,
	}
	if strings.ContainsAny(options.PostRenderer, `/\`) {
		options.PostRenderer = source.Release{Dir: root}.Path(options.PostRenderer)
	}
	return options
}

// flags returns Helm's. The user's only say how closely to look, and may leave the hooks out.
func (a *arguments) flags(user deploy.Flags, updates bool) deploy.Flags {
	flags := deploy.Flags{
		Checks: user.Checks, Install: !updates, CreateNamespace: a.CreateNamespace, NoHooks: a.DisableWebhooks || user.NoHooks, SkipCRDs: a.SkipCRDs,
		TakeOwnership: a.TakeOwnership, DisableOpenAPIValidation: a.DisableOpenAPIValidation, WaitForJobs: a.WaitForJobs, RollbackOnFailure: a.Atomic,
	}
	flags.ThreeWay = flags.ThreeWay || flags.TakeOwnership
	if a.Wait {
		flags.Wait = "true"
	}
	if updates {
		flags.ForceReplace, flags.HistoryMax = a.ForceUpdate, a.MaxHistory
	}
	return flags
}
