package v3

import (
	"bytes"
	"net/url"
	"slices"

	"helm.sh/helm/v3/pkg/getter"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
)

// HasGetterPlugins implements helm.SDK.
func (s *SDK) HasGetterPlugins() bool { return len(s.pluginSchemes()) > 0 }

func (s *SDK) pluginSchemes() []string {
	var schemes []string
	for _, provider := range s.getters() {
		schemes = append(schemes, provider.Schemes...)
	}
	return slices.DeleteFunc(schemes, func(scheme string) bool { return !helm.IsPluginScheme(scheme) })
}

// Fetch implements helm.SDK.
func (s *SDK) Fetch(address string) ([]byte, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	plugin, err := s.getters().ByScheme(parsed.Scheme)
	if err != nil {
		return nil, err
	}
	data, err := plugin.Get(address, getter.WithURL(address))
	if err != nil {
		return nil, err
	}
	return data.Bytes(), nil
}

// gettersWith puts the reader before the SDK's getters. A path is a URL whose scheme is empty.
func (s *SDK) gettersWith(read helm.FileReader) getter.Providers {
	first := getter.Provider{
		Schemes: append(s.pluginSchemes(), ""),
		New:     func(...getter.Option) (getter.Getter, error) { return fileGetter(read), nil },
	}
	return append(getter.Providers{first}, s.getters()...)
}

type fileGetter helm.FileReader

func (read fileGetter) Get(name string, _ ...getter.Option) (*bytes.Buffer, error) {
	data, err := read(name)
	return bytes.NewBuffer(data), err
}
