package cmdline

import (
	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
)

// RegisterRender adds the flags that `helm upgrade` and `helm template` share.
func RegisterRender(f *pflag.FlagSet, spec *side.Spec) {
	f.StringSliceVarP(&spec.Values.Files, "values", "f", nil, "values from a file, a URL, or - for stdin (repeatable)")
	f.StringArrayVar(&spec.Values.Set, "set", nil, "values as KEY=VALUE,... (repeatable)")
	f.StringArrayVar(&spec.Values.SetString, "set-string", nil, "string values as KEY=VALUE,... (repeatable)")
	f.StringArrayVar(&spec.Values.SetFile, "set-file", nil, "values from files, as KEY=PATH,... (repeatable)")
	f.StringArrayVar(&spec.Values.SetJSON, "set-json", nil, "JSON values as KEY=JSON,... (repeatable)")
	f.StringArrayVar(&spec.Values.SetLiteral, "set-literal", nil, "one string value, taken as it stands, as KEY=VALUE (repeatable)")
	f.StringVar(&spec.Options.PostRenderer, "post-renderer", "", "a program (Helm 3) or a plugin (Helm 4) that rewrites the manifests")
	f.StringArrayVar(&spec.Options.PostRendererArgs, "post-renderer-args", nil, "an argument of the post-renderer (repeatable)")
	f.BoolVar(&spec.Options.EnableDNS, "enable-dns", false, "let templates look up host names")
	f.BoolVar(&spec.Options.SkipSchemaValidation, "skip-schema-validation", false, "do not check the values against the chart's schema")
	RegisterAssumptions(f, spec)
}

// RegisterAssumptions adds the flags that say what a render may take for granted. A batch takes them for all its releases.
func RegisterAssumptions(f *pflag.FlagSet, spec *side.Spec) {
	f.StringSliceVarP(&spec.APIVersions, "api-versions", "a", nil, "add to .Capabilities.APIVersions (repeatable)")
	f.StringVar(&spec.KubeVersion, "kube-version", "", "set .Capabilities.KubeVersion where no cluster is asked")
	f.BoolVar(&spec.Source.DependencyUpdate, "dependency-update", false, "fetch missing subcharts into the chart's folder")
}

// RegisterCRDsFrom adds --crds-from.
func RegisterCRDsFrom(f *pflag.FlagSet, spec *side.Spec) {
	PathsVar(f, &spec.CRDsFrom, "crds-from", "files, folders or charts whose CRDs will be installed first")
}

// RegisterChart adds the flags that say where a chart comes from.
func RegisterChart(f *pflag.FlagSet, chart *helm.Source) {
	f.StringVar(&chart.Version, "version", "", "version of the chart, or a constraint; the latest if not given")
	f.StringVar(&chart.Repo, "repo", "", "URL of the chart's repository")
	f.BoolVar(&chart.Devel, "devel", false, "let the latest version be a pre-release")
	f.StringVar(&chart.Username, "username", "", "user name for the repository or registry")
	f.StringVar(&chart.Password, "password", "", "password for the repository or registry")
	f.BoolVar(&chart.PassCredentials, "pass-credentials", false, "send these credentials to other hosts too")
	f.StringVar(&chart.CAFile, "ca-file", "", "CA bundle for the repository or registry")
	f.StringVar(&chart.CertFile, "cert-file", "", "client certificate for the repository or registry")
	f.StringVar(&chart.KeyFile, "key-file", "", "key of that certificate")
	f.BoolVar(&chart.InsecureSkipTLSVerify, "insecure-skip-tls-verify", false, "do not verify the repository's or registry's certificate")
	f.BoolVar(&chart.PlainHTTP, "plain-http", false, "reach the registry by HTTP")
	f.BoolVar(&chart.Verify, "verify", false, "check the chart's signature")
	f.StringVar(&chart.Keyring, "keyring", "", "public keys for --verify; GnuPG's pubring.gpg if not given")
}

// Mode is the flags that say how Helm will upgrade, and how closely to look. A batch takes them for all its releases.
type Mode struct {
	Operation
	Spec side.Spec
}

// Register adds them.
func (m *Mode) Register(f *pflag.FlagSet) {
	m.Operation.Register(f)
	m.RegisterWriting(f)
	flags, render := &m.Flags, &m.Spec.Options
	f.BoolVar(&flags.TakeOwnership, "take-ownership", false, "adopt objects that are not this release's; implies --three-way-merge")
	f.BoolVar(&render.ReuseValues, "reuse-values", false, "keep the last revision's values and defaults, with the new values over them")
	f.BoolVar(&render.ResetValues, "reset-values", false, "use only the chart's defaults and the values given now")
	f.BoolVar(&render.ResetThenReuseValues, "reset-then-reuse-values", false, "the new chart's defaults, the last revision's values, then the new values")
	f.BoolVar(&flags.IncludeCRDs, "include-crds", false, "compare the chart's crds/ too")
	f.BoolVar(&flags.SkipCRDs, "skip-crds", false, "a first install does not create the chart's crds/")
	RegisterCRDsFrom(f, &m.Spec)
	f.BoolVar(&flags.DisableValidation, "disable-validation", false, "make kinds that the cluster does not serve a warning")
	f.BoolVar(&flags.CreateNamespace, "create-namespace", false, "a first install creates the release's namespace")
}

// registerDeploy adds the rest of `helm upgrade`, so that a deploy line becomes a diff by adding one word.
func registerDeploy(f *pflag.FlagSet, flags *deploy.Flags) {
	f.BoolVarP(&flags.Install, "install", "i", false, "plan an install if the release does not exist")
	f.BoolVar(&flags.AllowUnreleased, "allow-unreleased", false, "the same as --install, but a missing namespace is only a note")
	f.BoolVar(&flags.RollbackOnFailure, "rollback-on-failure", false, "Helm undoes an upgrade that fails; implies --wait")
	f.BoolVar(&flags.RollbackOnFailure, "atomic", false, "the same as --rollback-on-failure")

	rare := Idle("cleanup-on-fail", "hide-notes", "hide-secret", "recreate-pods", "render-subchart-notes")
	rare.StringToStringVarP(&flags.Labels, "labels", "l", nil, "")
	rare.BoolVar(&flags.DisableOpenAPIValidation, "disable-openapi-validation", false, "")
	AddHidden(f, rare)
}
