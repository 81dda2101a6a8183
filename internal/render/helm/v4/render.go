package v4

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/kube/fake"
	"helm.sh/helm/v4/pkg/postrenderer"
	anyrelease "helm.sh/helm/v4/pkg/release"
	releasecommon "helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage"
	"helm.sh/helm/v4/pkg/storage/driver"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/plan"
)

func (c chartCopy) Render(ctx context.Context, request helm.Request) (_ *helm.Rendered, err error) {
	if err := readValuesAs(request.Capabilities.Helm, c.chart); err != nil {
		return nil, err
	}
	if request.Defaults != nil {
		c.chart.Values = helm.CopyValues(request.Defaults)
	}
	if request.BuildMetadata != "" {
		version, _, _ := strings.Cut(c.chart.Metadata.Version, "+")
		c.chart.Metadata.Version = version + "+" + request.BuildMetadata
	}
	if request.Pins != nil {
		removeMarkers := addFileMarkers(c.chart)
		defer removeMarkers()
	}
	rendered := &helm.Rendered{Defaults: defaultsOf(c.chart), Parsed: true}
	caller := request.Capabilities.Helm
	config := action.NewConfiguration()
	config.RESTClientGetter = helm.Getter{Config: request.Lookup}
	config.KubeClient = &fake.PrintingKubeClient{Out: io.Discard}
	config.Releases = storage.Init(driver.NewMemory())
	drawn := draws{}
	config.CustomTemplateFuncs = withoutLacking(drawn.record(request), caller)
	if config.Capabilities, err = capabilities(request.Capabilities); err != nil {
		return nil, err
	}
	var postRenderer postrenderer.PostRenderer
	if request.PostRenderer != "" {
		// Helm looks for it before it renders. The process that runs it finds it anew.
		if _, err := c.sdk.PostRenderer(request.PostRenderer, request.PostRendererArgs); err != nil {
			return nil, err
		}
		postRenderer, rendered.Volatile = request.Watched(), true
	}
	run := upgrade
	if request.Previous == nil {
		run = install
	}
	request = request.ForCaller(rendered.Defaults)
	undoNulls, err := c.keepNullsAsCaller(request, rendered.Defaults)
	if err != nil {
		return nil, err
	}
	result, err := run(ctx, config, c.chart, postRenderer, request)
	if err == nil {
		err = parseAsCaller(c.chart, caller)
	}
	if err != nil {
		return nil, err
	}
	record, known := result.(*release.Release)
	if !known {
		return nil, fmt.Errorf("the Helm SDK returned a release of type %T", result)
	}
	rendered.Volatile = rendered.Volatile || len(drawn) > 0
	files := sync.OnceValues(func() (map[string]string, error) {
		return c.renderFiles(ctx, record, request, config.Capabilities, drawn)
	})
	if err := trimAsCaller(record, caller, files); err != nil {
		return nil, err
	}
	undoNulls(record.Config)
	var hooks []helm.File
	for _, hook := range record.Hooks {
		hooks = append(hooks, helm.File{Path: hook.Path, Data: []byte(hook.Manifest)})
	}
	rendered.Chart = plan.Chart{Name: c.chart.Name(), Version: c.chart.Metadata.Version, AppVersion: c.chart.AppVersion()}
	rendered.Manifest, rendered.Hooks = record.Manifest, helm.Stream(hooks)
	rendered.Values, rendered.Record = record.Config, record
	return rendered, nil
}

// Both actions always run as a server dry-run. The SDK's "none" is a real upgrade, and its "client"
// discards the capabilities; with a fake client, "server" reaches the cluster only through lookup.

func install(ctx context.Context, config *action.Configuration, c *chart.Chart, postRenderer postrenderer.PostRenderer, request helm.Request) (anyrelease.Releaser, error) {
	if c.Metadata.Type == "library" {
		return nil, helm.ErrNotInstallable
	}
	run := action.NewInstall(config)
	run.DryRunStrategy, run.PostRenderer = action.DryRunServer, postRenderer
	run.ReleaseName, run.Namespace, run.Labels = request.Name, request.Namespace, request.Labels
	run.EnableDNS, run.SkipSchemaValidation = request.EnableDNS, request.SkipSchemaValidation
	return run.RunWithContext(ctx, c, request.Values)
}

func upgrade(ctx context.Context, config *action.Configuration, c *chart.Chart, postRenderer postrenderer.PostRenderer, request helm.Request) (anyrelease.Releaser, error) {
	// One deployed record stands for the history, so that a stuck release still has a diff.
	previous := &release.Release{
		Name: request.Name, Namespace: request.Namespace, Version: request.LastRevision,
		Info:   &release.Info{Status: releasecommon.StatusDeployed},
		Chart:  &chart.Chart{Metadata: &chart.Metadata{Name: request.Previous.Chart.Name}, Values: request.Previous.Defaults},
		Config: request.Previous.Values,
	}
	if err := config.Releases.Create(previous); err != nil {
		return nil, err
	}
	run := action.NewUpgrade(config)
	run.DryRunStrategy, run.PostRenderer = action.DryRunServer, postRenderer
	run.Namespace, run.Labels = request.Namespace, request.Labels
	run.EnableDNS, run.SkipSchemaValidation = request.EnableDNS, request.SkipSchemaValidation
	run.ReuseValues, run.ResetValues, run.ResetThenReuseValues = request.ReuseValues, request.ResetValues, request.ResetThenReuseValues
	return run.RunWithContext(ctx, request.Name, c, request.Values)
}

func capabilities(given helm.Capabilities) (*common.Capabilities, error) {
	result := common.DefaultCapabilities.Copy()
	build := &result.HelmVersion
	build.Version, build.GitCommit, build.GitTreeState = given.Helm.Version, given.Helm.GitCommit, given.Helm.GitTreeState
	build.GoVersion, build.KubeClientVersion = given.Helm.GoVersion, given.Helm.KubeClientVersion
	if !given.Offline {
		result.KubeVersion = common.KubeVersion{Version: given.KubeVersion, Major: given.KubeMajor, Minor: given.KubeMinor}
		result.APIVersions = given.APIVersions
		return result, nil
	}
	result.APIVersions = slices.Concat(result.APIVersions, given.APIVersions)
	parsed, err := common.ParseKubeVersion(given.KubeVersion)
	if err != nil {
		return nil, fmt.Errorf("invalid --kube-version %q: %w", given.KubeVersion, err)
	}
	result.KubeVersion = *parsed
	return result, nil
}
