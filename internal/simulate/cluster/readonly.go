package cluster

import (
	"fmt"
	"net/http"
	"slices"
)

// WriteError says that a request was held back because it could have changed the cluster.
type WriteError struct{ Method, Path string }

func (e *WriteError) Error() string {
	return fmt.Sprintf("refused to send %s %s without dryRun=All; this is a bug in helm-diff2", e.Method, e.Path)
}

// readOnly lies under every request to the cluster.
type readOnly struct{ next http.RoundTripper }

func (r readOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	// A DELETE's options may come from its body instead of its query, so none passes.
	dryRun := slices.Equal(request.URL.Query()["dryRun"], []string{"All"}) && request.Method != http.MethodDelete
	if request.Method != http.MethodGet && !dryRun {
		return nil, &WriteError{Method: request.Method, Path: request.URL.Path}
	}
	return r.next.RoundTrip(request)
}
