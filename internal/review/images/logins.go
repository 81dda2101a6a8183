package images

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
)

// Logins says where those of the user are.
type Logins struct {
	// HelmConfig is the file of `helm registry login`. Docker's is read after it.
	HelmConfig string
	// OnlyListedHosts is for names that a stranger may have written. Some credential helpers answer for any host, so one is
	// then asked only about the hosts that its file names.
	OnlyListedHosts bool
}

// errLogin quotes nothing, as the complaint of a parser or a helper may hold a password.
var errLogin = errors.New("the login cannot be read")

// credential returns the login for one registry, or none.
func (l Logins) credential(ctx context.Context, host string) (auth.Credential, error) {
	address := credentials.ServerAddressFromHostname(host)
	home, _ := os.UserHomeDir()
	docker := filepath.Join(cmp.Or(os.Getenv("DOCKER_CONFIG"), filepath.Join(home, ".docker")), "config.json")
	for _, path := range []string{l.HelmConfig, docker} {
		store, err := credentials.NewStore(path, credentials.StoreOptions{})
		if err != nil {
			return auth.EmptyCredential, errLogin
		}
		if l.OnlyListedHosts && !lists(path, address) {
			continue
		}
		login, err := store.Get(ctx, address)
		if err != nil {
			return auth.EmptyCredential, errLogin
		}
		if login != auth.EmptyCredential {
			return login, nil
		}
	}
	return auth.EmptyCredential, nil
}

// lists reports whether a file names the registry. `docker login` writes it there even if a helper keeps the password.
func lists(path, address string) bool {
	var file struct{ Auths, CredHelpers map[string]any }
	text, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(text, &file) != nil {
		return false
	}
	for key := range file.Auths {
		host, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(key, "https://"), "http://"), "/")
		if key == address || host == address {
			return true
		}
	}
	return file.CredHelpers[address] != nil
}
