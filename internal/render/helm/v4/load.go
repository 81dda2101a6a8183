// Package v4 locates, loads and renders charts with the Helm 4 SDK.
package v4

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"

	"helm.sh/helm/v4/pkg/action"
	anychart "helm.sh/helm/v4/pkg/chart"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/cli"
	"helm.sh/helm/v4/pkg/cli/values"
	"helm.sh/helm/v4/pkg/downloader"
	"helm.sh/helm/v4/pkg/getter"
	"helm.sh/helm/v4/pkg/postrenderer"
	"helm.sh/helm/v4/pkg/registry"
	repo "helm.sh/helm/v4/pkg/repo/v1"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
)

// SDK is Helm 4.
type SDK struct {
	settings *cli.EnvSettings
	// Looking for getters reads all plugins. The first search must be alone, as it sets a global of their runtime.
	getters func() getter.Providers
	indexes helm.Indexes[repo.ChartVersions]
}

// New returns the SDK with Helm's variables, and these flags over them.
func New(flags helm.Settings) *SDK {
	settings := cli.New()
	// The SDK's debug output holds registry tokens.
	settings.Debug = false
	settings.RegistryConfig = cmp.Or(flags.RegistryConfig, settings.RegistryConfig)
	settings.RepositoryConfig = cmp.Or(flags.RepositoryConfig, settings.RepositoryConfig)
	settings.RepositoryCache = cmp.Or(flags.RepositoryCache, settings.RepositoryCache)
	settings.ContentCache = cmp.Or(flags.ContentCache, settings.ContentCache)
	return &SDK{
		settings: settings, getters: sync.OnceValue(func() getter.Providers { return getter.All(settings) }),
		indexes: helm.Indexes[repo.ChartVersions]{Load: loadIndex},
	}
}

// Values implements helm.SDK.
func (s *SDK) Values(v helm.Values, read helm.FileReader) (map[string]any, error) {
	options := values.Options{
		ValueFiles: v.Files, Values: v.Set, StringValues: v.SetString,
		FileValues: v.SetFile, JSONValues: v.SetJSON, LiteralValues: v.SetLiteral,
	}
	return options.MergeValues(s.gettersWith(read))
}

// UpdateDependencies implements helm.SDK.
func (s *SDK) UpdateDependencies(path string, source helm.Source) error {
	client, err := s.registry(source)
	if err != nil {
		return err
	}
	manager := downloader.Manager{
		Out: io.Discard, ChartPath: path, Keyring: source.Keyring, Getters: s.getters(), RegistryClient: client,
		RepositoryConfig: s.settings.RepositoryConfig, RepositoryCache: s.settings.RepositoryCache, ContentCache: s.settings.ContentCache,
	}
	if source.FromLock {
		return manager.Build()
	}
	return manager.Update()
}

// Read implements helm.SDK.
func (s *SDK) Read(path string) (helm.Copy, error) {
	loaded, err := loader.Load(path)
	if err != nil {
		return nil, err
	}
	if loaded.Metadata.APIVersion != chart.APIVersionV1 && loaded.Metadata.APIVersion != chart.APIVersionV2 {
		return nil, errors.New("invalid chart apiVersion: Helm installs charts of v1 and v2")
	}
	required := make([]anychart.Dependency, len(loaded.Metadata.Dependencies))
	for i, dependency := range loaded.Metadata.Dependencies {
		required[i] = dependency
	}
	if err := action.CheckDependencies(loaded, required); err != nil {
		return nil, fmt.Errorf("%w; %w", err, helm.ErrDependencies)
	}
	return chartCopy{sdk: s, chart: loaded}, nil
}

// PostRenderer implements helm.SDK.
func (s *SDK) PostRenderer(name string, arguments []string) (helm.PostRenderer, error) {
	plugin, err := postrenderer.NewPostRendererPlugin(s.settings, name, arguments...)
	if err != nil {
		return nil, fmt.Errorf("in Helm 4 a post-renderer is a plugin, and %q cannot be used: %w", name, err)
	}
	return plugin, nil
}

func (s *SDK) registry(source helm.Source) (*registry.Client, error) {
	secured, err := source.RegistryHTTP()
	if err != nil {
		return nil, err
	}
	options := []registry.ClientOption{
		registry.ClientOptEnableCache(true), registry.ClientOptCredentialsFile(s.settings.RegistryConfig),
		registry.ClientOptBasicAuth(source.Username, source.Password),
	}
	if secured != nil {
		options = append(options, registry.ClientOptHTTPClient(secured))
	} else if source.PlainHTTP {
		options = append(options, registry.ClientOptPlainHTTP())
	}
	return registry.NewClient(options...)
}
