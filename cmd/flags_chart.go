package cmd

import (
	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
)

// renderFlags are those that `helm upgrade` and `helm template` share.
type renderFlags struct{ spec *side.Spec }

func (r renderFlags) register(f *pflag.FlagSet) {
	u := r.spec
	f.StringSliceVarP(&u.Values.Files, "values", "f", nil, "values from a file, a URL, or - for stdin (repeatable)")
	f.StringArrayVar(&u.Values.Set, "set", nil, "values as KEY=VALUE,... (repeatable)")
	f.StringArrayVar(&u.Values.SetString, "set-string", nil, "string values as KEY=VALUE,... (repeatable)")
	f.StringArrayVar(&u.Values.SetFile, "set-file", nil, "values from files, as KEY=PATH,... (repeatable)")
	f.StringArrayVar(&u.Values.SetJSON, "set-json", nil, "JSON values as KEY=JSON,... (repeatable)")
	f.StringArrayVar(&u.Values.SetLiteral, "set-literal", nil, "one string value, taken as it stands, as KEY=VALUE (repeatable)")
	f.StringVar(&u.Options.PostRenderer, "post-renderer", "", "a program (Helm 3) or a plugin (Helm 4) that rewrites the manifests")
	f.StringArrayVar(&u.Options.PostRendererArgs, "post-renderer-args", nil, "an argument of the post-renderer (repeatable)")
	f.BoolVar(&u.Options.EnableDNS, "enable-dns", false, "let templates look up host names")
	f.BoolVar(&u.Options.SkipSchemaValidation, "skip-schema-validation", false, "do not check the values against the chart's schema")
	assumptionFlags(r).register(f)
}

// assumptionFlags say what a render may take for granted. A batch takes them for all its releases.
type assumptionFlags struct{ spec *side.Spec }

func (a assumptionFlags) register(f *pflag.FlagSet) {
	u := a.spec
	f.StringSliceVarP(&u.APIVersions, "api-versions", "a", nil, "add to .Capabilities.APIVersions (repeatable)")
	f.StringVar(&u.KubeVersion, "kube-version", "", "set .Capabilities.KubeVersion where no cluster is asked")
	f.BoolVar(&u.Source.DependencyUpdate, "dependency-update", false, "fetch missing subcharts into the chart's folder")
}

type crdsFromFlag struct{ spec *side.Spec }

func (c crdsFromFlag) register(f *pflag.FlagSet) {
	f.StringSliceVar(&c.spec.CRDsFrom, "crds-from", nil, "files, folders or charts whose CRDs will be installed first")
}

// sourceFlags say where the chart of an upgrade comes from.
type sourceFlags struct{ source *helm.Source }

func (s sourceFlags) register(f *pflag.FlagSet) {
	source := s.source
	f.StringVar(&source.Version, "version", "", "version of the chart, or a constraint; the latest if not given")
	f.StringVar(&source.Repo, "repo", "", "URL of the chart's repository")
	f.BoolVar(&source.Devel, "devel", false, "let the latest version be a pre-release")
	f.StringVar(&source.Username, "username", "", "user name for the repository or registry")
	f.StringVar(&source.Password, "password", "", "password for the repository or registry")
	f.BoolVar(&source.PassCredentials, "pass-credentials", false, "send these credentials to other hosts too")
	f.StringVar(&source.CAFile, "ca-file", "", "CA bundle for the repository or registry")
	f.StringVar(&source.CertFile, "cert-file", "", "client certificate for the repository or registry")
	f.StringVar(&source.KeyFile, "key-file", "", "key of that certificate")
	f.BoolVar(&source.InsecureSkipTLSVerify, "insecure-skip-tls-verify", false, "do not verify the repository's or registry's certificate")
	f.BoolVar(&source.PlainHTTP, "plain-http", false, "reach the registry by HTTP")
	f.BoolVar(&source.Verify, "verify", false, "check the chart's signature")
	f.StringVar(&source.Keyring, "keyring", "", "public keys for --verify; GnuPG's pubring.gpg if not given")
}

// modeFlags say how Helm will upgrade, and how closely to look. A batch takes them for all its releases.
type modeFlags struct {
	operationFlags
	spec side.Spec
}

func (m *modeFlags) register(f *pflag.FlagSet) {
	m.operationFlags.register(f)
	m.registerWriting(f)
	flags, render := &m.flags, &m.spec.Options
	f.BoolVar(&flags.TakeOwnership, "take-ownership", false, "adopt objects that are not this release's; implies --three-way-merge")
	f.BoolVar(&render.ReuseValues, "reuse-values", false, "keep the last revision's values and defaults, with the new values over them")
	f.BoolVar(&render.ResetValues, "reset-values", false, "use only the chart's defaults and the values given now")
	f.BoolVar(&render.ResetThenReuseValues, "reset-then-reuse-values", false, "the new chart's defaults, the last revision's values, then the new values")
	f.BoolVar(&flags.IncludeCRDs, "include-crds", false, "compare the chart's crds/ too")
	f.BoolVar(&flags.SkipCRDs, "skip-crds", false, "a first install does not create the chart's crds/")
	crdsFromFlag{&m.spec}.register(f)
	f.BoolVar(&flags.DisableValidation, "disable-validation", false, "make kinds that the cluster does not serve a warning")
	f.BoolVar(&flags.CreateNamespace, "create-namespace", false, "a first install creates the release's namespace")
}

// deployFlags are the rest of `helm upgrade`, so that a deploy line becomes a diff by adding one word.
type deployFlags struct{ flags *simulate.Flags }

func (d deployFlags) register(f *pflag.FlagSet) {
	f.BoolVarP(&d.flags.Install, "install", "i", false, "plan an install if the release does not exist")
	f.BoolVar(&d.flags.AllowUnreleased, "allow-unreleased", false, "the same as --install, but a missing namespace is only a note")

	rare := idleFlags("atomic", "rollback-on-failure", "cleanup-on-fail", "hide-notes", "hide-secret", "recreate-pods", "render-subchart-notes", "wait-for-jobs")
	rare.StringToStringVarP(&d.flags.Labels, "labels", "l", nil, "")
	rare.BoolVar(&d.flags.DisableOpenAPIValidation, "disable-openapi-validation", false, "")
	addHidden(f, rare)
}
