// Package registrytest is a registry of images in memory, for tests.
package registrytest

import (
	"bytes"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	oci "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/stretchr/testify/require"
	"oras.land/oras-go/v2/content"
)

// Registry is go-containerregistry's.
type Registry struct {
	http.Handler
	t *testing.T
}

// New returns an empty one.
func New(t *testing.T) Registry {
	return Registry{Handler: registry.New(registry.Logger(log.New(io.Discard, "", 0))), t: t}
}

// Push stores an image for Linux on one architecture, or an index of them for several.
func (r Registry) Push(repository, tag string, architectures ...string) {
	manifest := "/v2/" + repository + "/manifests/" + tag
	var index oci.Index
	for _, architecture := range architectures {
		platform := oci.Platform{OS: "linux", Architecture: architecture}
		config := r.store(http.MethodPost, "/v2/"+repository+"/blobs/uploads/", oci.MediaTypeImageConfig, platform)
		image := r.store(http.MethodPut, manifest, oci.MediaTypeImageManifest, oci.Manifest{Config: config})
		image.Platform = &platform
		index.Manifests = append(index.Manifests, image)
	}
	if len(architectures) > 1 {
		r.store(http.MethodPut, manifest, oci.MediaTypeImageIndex, index)
	}
}

func (r Registry) store(method, path, mediaType string, document any) oci.Descriptor {
	text, err := json.Marshal(document)
	require.NoError(r.t, err)
	stored := content.NewDescriptorFromBytes(mediaType, text)
	request, response := httptest.NewRequest(method, path+"?digest="+stored.Digest.String(), bytes.NewReader(text)), httptest.NewRecorder()
	request.Header.Set("Content-Type", mediaType)
	r.ServeHTTP(response, request)
	require.Equal(r.t, http.StatusCreated, response.Code, response.Body.String())
	return stored
}
