package v3

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/kube/fake"
	"helm.sh/helm/v3/pkg/postrender"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage"
	"helm.sh/helm/v3/pkg/storage/driver"
	"k8s.io/client-go/rest"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/plan"
)

func (c chartCopy) Render(ctx context.Context, request helm.Request) (*helm.Rendered, error) {
	if request.Pins == nil && !request.Later {
		return c.render(ctx, request)
	}
	reload, server, served := c.Reloader(), newFunctionServer(request), request
	served.Lookup = rest.CopyConfig(request.Lookup)
	served.Lookup.Transport = server
	restoreTemplates := server.rewriteChart(c.chart)
	rendered, servedErr := c.render(ctx, served)
	restoreTemplates()
	if servedErr == nil {
		rendered.Volatile = server.sawVolatile || request.PostRenderer != ""
		if request.Pins == nil || !server.calledVolatile {
			return rendered, nil
		}
	}
	// Only the templates as they were written can tell whether Helm fails, and in which words. The server
	// takes arguments that Helm refuses, such as a float for an int.
	untouched, err := reload()
	if err != nil {
		return nil, err
	}
	request.Pins, request.Later = nil, false
	if plain, err := untouched.Render(ctx, request); err != nil || servedErr != nil {
		return plain, err
	}
	return rendered, nil
}

func (c chartCopy) render(ctx context.Context, request helm.Request) (_ *helm.Rendered, err error) {
	if request.Defaults != nil {
		c.chart.Values = helm.CopyValues(request.Defaults)
	}
	if request.BuildMetadata != "" {
		version, _, _ := strings.Cut(c.chart.Metadata.Version, "+")
		c.chart.Metadata.Version = version + "+" + request.BuildMetadata
	}
	// The SDK does not tell which functions it has called, so only a second render can show that none is volatile.
	rendered := &helm.Rendered{Defaults: defaultsOf(c.chart), Parsed: request.PostRenderer == "", Volatile: true}
	config := &action.Configuration{
		RESTClientGetter: helm.Getter{Config: request.Lookup}, KubeClient: &fake.PrintingKubeClient{Out: io.Discard},
		Releases: storage.Init(driver.NewMemory()), Log: func(string, ...any) {},
	}
	if config.Capabilities, err = capabilities(request.Capabilities); err != nil {
		return nil, err
	}
	var postRenderer postrender.PostRenderer
	if request.PostRenderer != "" {
		// Helm looks for it before it renders. The process that runs it finds it anew.
		if _, err := c.sdk.PostRenderer(request.PostRenderer, request.PostRendererArgs); err != nil {
			return nil, err
		}
		postRenderer = request.Watched()
	}
	run := upgrade
	if request.Previous == nil {
		run = install
	}
	record, err := run(ctx, config, c.chart, postRenderer, request.ForCaller(rendered.Defaults))
	if err != nil {
		return nil, err
	}
	var hooks []helm.File
	for _, hook := range record.Hooks {
		hooks = append(hooks, helm.File{Path: hook.Path, Data: []byte(hook.Manifest)})
	}
	rendered.Chart = plan.Chart{Name: c.chart.Name(), Version: c.chart.Metadata.Version, AppVersion: c.chart.AppVersion()}
	rendered.Manifest, rendered.Hooks = record.Manifest, helm.Stream(hooks)
	rendered.Values, rendered.Record = record.Config, record
	return rendered, nil
}

// Both actions always run as a server dry-run. The SDK's "none" is a real upgrade;
// with a fake client, "server" reaches the cluster only through lookup.

func install(ctx context.Context, config *action.Configuration, c *chart.Chart, postRenderer postrender.PostRenderer, request helm.Request) (*release.Release, error) {
	if c.Metadata.Type == "library" {
		return nil, helm.ErrNotInstallable
	}
	run := action.NewInstall(config)
	run.DryRun, run.DryRunOption, run.PostRenderer = true, "server", postRenderer
	run.ReleaseName, run.Namespace, run.Labels = request.Name, request.Namespace, request.Labels
	run.EnableDNS, run.SkipSchemaValidation = request.EnableDNS, request.SkipSchemaValidation
	return run.RunWithContext(ctx, c, request.Values)
}

func upgrade(ctx context.Context, config *action.Configuration, c *chart.Chart, postRenderer postrender.PostRenderer, request helm.Request) (*release.Release, error) {
	// One deployed record stands for the history, so that a stuck release still has a diff.
	previous := &release.Release{
		Name: request.Name, Namespace: request.Namespace, Version: request.LastRevision,
		Info:   &release.Info{Status: release.StatusDeployed},
		Chart:  &chart.Chart{Metadata: &chart.Metadata{Name: request.Previous.Chart.Name}, Values: request.Previous.Defaults},
		Config: request.Previous.Values,
	}
	if err := config.Releases.Create(previous); err != nil {
		return nil, err
	}
	run := action.NewUpgrade(config)
	run.DryRun, run.DryRunOption, run.PostRenderer = true, "server", postRenderer
	run.Namespace, run.Labels = request.Namespace, request.Labels
	run.EnableDNS, run.SkipSchemaValidation = request.EnableDNS, request.SkipSchemaValidation
	run.ReuseValues, run.ResetValues, run.ResetThenReuseValues = request.ReuseValues, request.ResetValues, request.ResetThenReuseValues
	return run.RunWithContext(ctx, request.Name, c, request.Values)
}

func capabilities(given helm.Capabilities) (*chartutil.Capabilities, error) {
	result := chartutil.DefaultCapabilities.Copy()
	build := &result.HelmVersion
	build.Version, build.GitCommit, build.GitTreeState = given.Helm.Version, given.Helm.GitCommit, given.Helm.GitTreeState
	build.GoVersion = given.Helm.GoVersion
	if !given.Offline {
		result.KubeVersion = chartutil.KubeVersion{Version: given.KubeVersion, Major: given.KubeMajor, Minor: given.KubeMinor}
		result.APIVersions = given.APIVersions
		return result, nil
	}
	result.APIVersions = slices.Concat(result.APIVersions, given.APIVersions)
	parsed, err := chartutil.ParseKubeVersion(given.KubeVersion)
	if err != nil {
		return nil, fmt.Errorf("invalid --kube-version %q: %w", given.KubeVersion, err)
	}
	result.KubeVersion = *parsed
	return result, nil
}
