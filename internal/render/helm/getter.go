package helm

import (
	"errors"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
)

// Getter gives the SDKs' actions a connection for lookup, and nothing else.
type Getter struct{ Config *rest.Config }

// ToRESTConfig returns the connection.
func (g Getter) ToRESTConfig() (*rest.Config, error) { return g.Config, nil }

// ToDiscoveryClient refuses: the capabilities are given beforehand.
func (Getter) ToDiscoveryClient() (discovery.CachedDiscoveryInterface, error) {
	return nil, errors.ErrUnsupported
}

// ToRESTMapper refuses: a dry-run with a fake client maps nothing.
func (Getter) ToRESTMapper() (meta.RESTMapper, error) { return nil, errors.ErrUnsupported }
