package images

import (
	"fmt"
	"net"
	"strings"

	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry"
)

const dockerHub = "docker.io"

// parse reads an image's name as a kubelet does, for which nginx is docker.io/library/nginx:latest.
func parse(image string) (registry.Reference, error) {
	// An empty tag or digest is what a chart renders when a value is missing.
	if strings.HasSuffix(image, ":") || strings.HasSuffix(image, "@") {
		return registry.Reference{}, fmt.Errorf("%w: it ends too soon", errdef.ErrInvalidReference)
	}
	host, path, hasSlash := strings.Cut(image, "/")
	if namesHost := hasSlash && (strings.ContainsAny(host, ".:") || host == "localhost"); !namesHost {
		host, path = dockerHub, image
	}
	if host == "index."+dockerHub {
		host = dockerHub
	}
	if host == dockerHub && !strings.Contains(path, "/") {
		path = "library/" + path
	}
	reference, err := registry.ParseReference(host + "/" + path)
	reference.Reference = reference.ReferenceOrDefault()
	return reference, err
}

// isLoopback reports whether the registry is on this machine, where Docker and containerd accept plain HTTP too.
func isLoopback(reference registry.Reference) bool {
	host, _, err := net.SplitHostPort(reference.Registry)
	if err != nil {
		host = reference.Registry
	}
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}
