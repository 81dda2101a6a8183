package gitops

import (
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/helm"
	"github.com/helm-diff2/helm-diff2/internal/textfile"
)

// withLogin adds what `helm repo add` has saved for the repository, which Helm's --repo does not look up.
func (r *Remotes) withLogin(source helm.Source) helm.Source {
	var saved struct {
		Repositories []struct {
			URL, Username, Password, CAFile, CertFile, KeyFile string
			Insecure                                           bool `json:"insecure_skip_tls_verify"`
			PassCredentials                                    bool `json:"pass_credentials_all"`
		}
	}
	// With no such file there are no logins.
	text, _ := textfile.Read(r.RepositoryConfig)
	_ = yaml.Unmarshal([]byte(text), &saved)
	for _, login := range saved.Repositories {
		if strings.TrimRight(login.URL, "/") == source.Repo {
			source.Username, source.Password, source.PassCredentials = login.Username, login.Password, login.PassCredentials
			source.CAFile, source.CertFile, source.KeyFile, source.InsecureSkipTLSVerify = login.CAFile, login.CertFile, login.KeyFile, login.Insecure
		}
	}
	return source
}
