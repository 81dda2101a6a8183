package v3

import (
	"bytes"
	"cmp"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/downloader"
	"helm.sh/helm/v3/pkg/getter"
	"helm.sh/helm/v3/pkg/repo"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
)

// Locate implements helm.SDK.
func (s *SDK) Locate(source helm.Source) (helm.Located, error) {
	source.Chart = strings.TrimSpace(source.Chart)
	_, missing := os.Stat(source.Chart)
	isPath := missing == nil || filepath.IsAbs(source.Chart) || strings.HasPrefix(source.Chart, ".")
	if isPath {
		options := action.ChartPathOptions{Verify: source.Verify, Keyring: source.Keyring}
		path, err := options.LocateChart(source.Chart, s.settings)
		return helm.Located{Path: path}, err
	}
	// Helm 3 downloads all charts of one name and version to one file, whatever their repository.
	cache, err := filepath.Abs(s.settings.RepositoryCache)
	if err = cmp.Or(err, os.MkdirAll(cache, 0o755)); err != nil {
		return helm.Located{}, err
	}
	private, err := os.MkdirTemp(cache, "diff2-")
	if err != nil {
		return helm.Located{}, err
	}
	path, err := s.download(source, private)
	if err != nil {
		os.RemoveAll(private)
		return helm.Located{}, err
	}
	return helm.Located{Path: path, Temporary: private}, nil
}

func (s *SDK) download(source helm.Source, dir string) (string, error) {
	client, err := s.registry(source)
	if err != nil {
		return "", err
	}
	if source.Repo != "" {
		if source, err = s.inRepository(source); err != nil {
			return "", err
		}
	}
	fetcher := downloader.ChartDownloader{
		Out: io.Discard, Keyring: source.Keyring, Getters: s.getters(), RegistryClient: client,
		RepositoryConfig: s.settings.RepositoryConfig, RepositoryCache: s.indexes.CacheFor(source.Chart, s.settings.RepositoryCache, dir),
		Options: []getter.Option{
			getter.WithBasicAuth(source.Username, source.Password), getter.WithPassCredentialsAll(source.PassCredentials),
			getter.WithTLSClientConfig(source.CertFile, source.KeyFile, source.CAFile),
			getter.WithInsecureSkipVerifyTLS(source.InsecureSkipTLSVerify), getter.WithPlainHTTP(source.PlainHTTP),
		},
	}
	if strings.HasPrefix(source.Chart, "oci://") {
		fetcher.Options = append(fetcher.Options, getter.WithRegistryClient(client))
	}
	if source.Verify {
		fetcher.Verify = downloader.VerifyAlways
	}
	path, _, err := fetcher.DownloadTo(source.Chart, strings.TrimSpace(source.Constraint()), dir)
	return path, err
}

// inRepository returns the source with the URL that the index of --repo gives. As in Helm, the credentials
// do not follow it to another host unless they are told to.
func (s *SDK) inRepository(source helm.Source) (helm.Source, error) {
	index, err := url.Parse(source.Repo)
	if err != nil {
		return source, err
	}
	once := getter.Provider{Schemes: []string{index.Scheme}, New: func(...getter.Option) (getter.Getter, error) {
		inner, err := s.getters().ByScheme(index.Scheme)
		return indexGetter{sdk: s, source: source, inner: inner}, err
	}}
	found, err := repo.FindChartInAuthAndTLSAndPassRepoURL(source.Repo, source.Username, source.Password, source.Chart,
		strings.TrimSpace(source.Constraint()), source.CertFile, source.KeyFile, source.CAFile,
		source.InsecureSkipTLSVerify, source.PassCredentials, getter.Providers{once})
	if err != nil {
		return source, err
	}
	archive, err := url.Parse(found)
	if err != nil {
		return source, err
	}
	sameHost := index.Scheme == archive.Scheme && index.Host == archive.Host
	if !sameHost && !source.PassCredentials {
		source.Username, source.Password = "", ""
	}
	source.Chart = found
	return source, nil
}

type indexGetter struct {
	sdk    *SDK
	source helm.Source
	inner  getter.Getter
}

func (g indexGetter) Get(address string, options ...getter.Option) (*bytes.Buffer, error) {
	return g.sdk.indexes.Fetched(g.source, func() (*bytes.Buffer, error) { return g.inner.Get(address, options...) })
}

func loadIndex(path string) (map[string]repo.ChartVersions, error) {
	index, err := repo.LoadIndexFile(path)
	if err != nil {
		return nil, err
	}
	return index.Entries, nil
}
