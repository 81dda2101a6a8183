// Package cluster talks to the API server: discovery, reads and dry-run writes. It cannot change anything.
package cluster

import (
	"cmp"
	"fmt"
	"net/http"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/client-go/kubernetes/scheme"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // The kubeconfig's auth-provider, as in Helm.
	"k8s.io/client-go/rest"

	"github.com/helm-diff2/helm-diff2/internal/support/memo"
)

// Requests in flight at once. The server's own fairness rules answer more with 429.
const concurrency = 32

// Client is a connection to one cluster. It is safe for concurrent use.
type Client struct {
	// Context is the name of the kubeconfig's context.
	Context string

	config *rest.Config
	http   *http.Client
	rest   *rest.RESTClient
	slots  chan struct{}

	api     func() (*API, error)
	schemas memo.RetryMap[schema.GroupVersion, managedfields.TypeConverter]
}

// Connect reads the kubeconfig as Helm does. It sends nothing yet.
func Connect(settings Settings) (*Client, error) {
	loader := settings.flags().ToRawKubeConfigLoader()
	config, err := loader.ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	config.UserAgent, config.WarningHandler = "helm-diff2", rest.NoWarnings{}
	config.QPS, config.Burst = cmp.Or(settings.QPS, -1), max(settings.Burst, 1)
	config.NegotiatedSerializer = scheme.Codecs.WithoutConversion()
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return readOnly{headerKeeper{next}} })
	c := &Client{config: config, slots: make(chan struct{}, concurrency)}
	if c.http, err = rest.HTTPClientFor(config); err == nil {
		c.rest, err = rest.UnversionedRESTClientForConfigAndClient(config, c.http)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	// Discovery shares the limit with all other requests.
	config.RateLimiter = c.rest.GetRateLimiter()
	// This cannot fail once the configuration has loaded.
	raw, _ := loader.RawConfig()
	c.Context, c.api = cmp.Or(settings.Context, raw.CurrentContext), sync.OnceValues(c.discover)
	return c, nil
}

// Host returns the address of the API server.
func (c *Client) Host() string { return c.config.Host }
