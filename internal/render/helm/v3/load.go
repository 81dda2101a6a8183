// Package v3 locates, loads and renders charts with the Helm 3 SDK.
package v3

import (
	"cmp"
	"fmt"
	"io"
	"sync"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/cli/values"
	"helm.sh/helm/v3/pkg/downloader"
	"helm.sh/helm/v3/pkg/getter"
	"helm.sh/helm/v3/pkg/postrender"
	"helm.sh/helm/v3/pkg/registry"
	"helm.sh/helm/v3/pkg/repo"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
)

// SDK is Helm 3.
type SDK struct {
	settings *cli.EnvSettings
	getters  func() getter.Providers
	indexes  helm.Indexes[repo.ChartVersions]
}

// New returns the SDK with Helm's variables, and these flags over them.
func New(flags helm.Settings) *SDK {
	settings := cli.New()
	// The SDK's debug output holds registry tokens.
	settings.Debug = false
	settings.RegistryConfig = cmp.Or(flags.RegistryConfig, settings.RegistryConfig)
	settings.RepositoryConfig = cmp.Or(flags.RepositoryConfig, settings.RepositoryConfig)
	settings.RepositoryCache = cmp.Or(flags.RepositoryCache, settings.RepositoryCache)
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
		RepositoryConfig: s.settings.RepositoryConfig, RepositoryCache: s.settings.RepositoryCache,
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
	if err := action.CheckDependencies(loaded, loaded.Metadata.Dependencies); err != nil {
		return nil, fmt.Errorf("%w; %w", err, helm.ErrDependencies)
	}
	return chartCopy{sdk: s, chart: loaded}, nil
}

// PostRenderer implements helm.SDK.
func (*SDK) PostRenderer(name string, arguments []string) (helm.PostRenderer, error) {
	program, err := postrender.NewExec(name, arguments...)
	if err != nil {
		return nil, fmt.Errorf("cannot use the post-renderer: %w", err)
	}
	return program, nil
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
