package gitops

import (
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
)

// savedRepository is what `helm repo add` has saved.
type savedRepository struct {
	Name, URL, Username, Password, CAFile, CertFile, KeyFile string
	Insecure                                                 bool `json:"insecure_skip_tls_verify"`
	PassCredentials                                          bool `json:"pass_credentials_all"`
}

func (r *Remotes) saved() []savedRepository {
	saved, _ := r.logins.Get(r.RepositoryConfig, func() ([]savedRepository, error) {
		var file struct{ Repositories []savedRepository }
		// With no such file there are none.
		text, _ := textfile.Read(r.RepositoryConfig)
		err := yaml.Unmarshal([]byte(text), &file)
		return file.Repositories, err
	})
	return saved
}

// urlOf returns that of a repository by its name, or nothing.
func (r *Remotes) urlOf(name string) string {
	for _, repository := range r.saved() {
		if repository.Name == name {
			return repository.URL
		}
	}
	return ""
}

// withLogin adds the repository's, which Helm's --repo does not look up.
func (r *Remotes) withLogin(source helm.Source) helm.Source {
	for _, login := range r.saved() {
		if strings.TrimRight(login.URL, "/") == source.Repo {
			source.Username, source.Password, source.PassCredentials = login.Username, login.Password, login.PassCredentials
			source.CAFile, source.CertFile, source.KeyFile, source.InsecureSkipTLSVerify = login.CAFile, login.CertFile, login.KeyFile, login.Insecure
		}
	}
	return source
}
