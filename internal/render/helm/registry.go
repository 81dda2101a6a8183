package helm

import (
	"fmt"
	"net/http"

	"k8s.io/client-go/transport"
)

// RegistryHTTP returns the client for an OCI registry if the flags ask for TLS settings, and else nil.
// Helm then pays no heed to --plain-http.
func (s Source) RegistryHTTP() (*http.Client, error) {
	identified := s.CertFile != "" && s.KeyFile != ""
	if !identified && s.CAFile == "" && !s.InsecureSkipTLSVerify {
		return nil, nil
	}
	settings := transport.TLSConfig{Insecure: s.InsecureSkipTLSVerify}
	if identified {
		settings.CertFile, settings.KeyFile = s.CertFile, s.KeyFile
	}
	if !s.InsecureSkipTLSVerify {
		settings.CAFile = s.CAFile
	}
	config, err := transport.TLSConfigFor(&transport.Config{TLS: settings})
	if err != nil {
		return nil, fmt.Errorf("cannot use --ca-file, --cert-file or --key-file: %w", err)
	}
	return &http.Client{Transport: &http.Transport{TLSClientConfig: config, Proxy: http.ProxyFromEnvironment}}, nil
}
