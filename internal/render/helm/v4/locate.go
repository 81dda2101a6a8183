package v4

import (
	"bytes"
	"cmp"
	"net/url"
	"os"
	"strings"

	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/getter"
	repo "helm.sh/helm/v4/pkg/repo/v1"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
)

// Locate implements helm.SDK.
func (s *SDK) Locate(source helm.Source) (helm.Located, error) {
	client, err := s.registry(source)
	if err != nil {
		return helm.Located{}, err
	}
	settings := *s.settings
	if source.Repo != "" {
		if source, err = s.inRepository(source); err != nil {
			return helm.Located{}, err
		}
	} else if _, missing := os.Stat(source.Chart); missing != nil {
		private, err := os.MkdirTemp("", "diff2-")
		if err != nil {
			return helm.Located{}, err
		}
		// The chart itself goes to the content cache.
		defer os.RemoveAll(private)
		settings.RepositoryCache = s.indexes.CacheFor(source.Chart, settings.RepositoryCache, private)
	}
	locator := action.NewInstall(&action.Configuration{})
	locator.ChartPathOptions = action.ChartPathOptions{
		Version: source.Constraint(), Verify: source.Verify, Keyring: source.Keyring,
		Username: source.Username, Password: source.Password, PassCredentialsAll: source.PassCredentials,
		CaFile: source.CAFile, CertFile: source.CertFile, KeyFile: source.KeyFile,
		InsecureSkipTLSVerify: source.InsecureSkipTLSVerify, PlainHTTP: source.PlainHTTP,
	}
	locator.SetRegistryClient(client)
	path, err := locator.LocateChart(source.Chart, &settings)
	return helm.Located{Path: path}, err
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
	found, err := repo.FindChartInRepoURL(source.Repo, strings.TrimSpace(source.Chart), getter.Providers{once},
		repo.WithChartVersion(strings.TrimSpace(source.Constraint())), repo.WithUsernamePassword(source.Username, source.Password),
		repo.WithClientTLS(source.CertFile, source.KeyFile, source.CAFile),
		repo.WithInsecureSkipTLSVerify(source.InsecureSkipTLSVerify), repo.WithPassCredentialsAll(source.PassCredentials))
	if err != nil {
		return source, err
	}
	archive, err := url.Parse(found)
	if err == nil && originOf(index) != originOf(archive) && !source.PassCredentials {
		source.Username, source.Password = "", ""
	}
	source.Chart = found
	return source, err
}

func originOf(address *url.URL) [3]string {
	usualPort := map[string]string{"http": "80", "https": "443"}[address.Scheme]
	return [3]string{address.Scheme, address.Hostname(), cmp.Or(address.Port(), usualPort)}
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
