package cluster

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"k8s.io/client-go/rest"
)

// Lookups serves the lookup function of one release's templates, and remembers what it was asked.
// Each path is fetched once, so that a second render sees the same cluster.
type Lookups struct {
	// client is nil when every lookup is to be empty.
	client *Client
	// pending holds the API versions that Helm will find, though the cluster lacks them now.
	pending []string
	// ForbiddenIsEmpty answers "not found" where these credentials may not read. Set it before the first lookup.
	ForbiddenIsEmpty bool
	// assumed objects are found where the cluster has none.
	assumed []Assumed

	mutex   sync.Mutex
	replies map[string]reply
}

type reply struct {
	status int
	header http.Header
	body   []byte
	// forbidden marks a 404 that stands for a 403.
	forbidden bool
}

// NewLookups returns lookups from the cluster, or empty ones if client is nil.
func NewLookups(client *Client, pendingAPIVersions []string) *Lookups {
	return &Lookups{client: client, pending: pendingAPIVersions, replies: map[string]reply{}}
}

// Hide makes a lookup by this name find nothing. Call it before the first lookup.
func (l *Lookups) Hide(at Address) {
	if l.client != nil {
		l.replies[at.path()] = reply{status: http.StatusNotFound, header: http.Header{"Content-Type": {"application/json"}}}
	}
}

// Config returns the connection to give to Helm's template engine.
func (l *Lookups) Config() *rest.Config { return &rest.Config{Host: "lookup.invalid", Transport: l} }

// RoundTrip implements http.RoundTripper.
func (l *Lookups) RoundTrip(request *http.Request) (*http.Response, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	answer, known := l.replies[request.URL.Path]
	if !known {
		var err error
		if answer, err = l.fetch(request); err != nil {
			return nil, err
		}
		if answer.status == http.StatusOK || answer.status == http.StatusNotFound {
			l.replies[request.URL.Path] = answer
		}
	}
	if assumed, found := l.assumedAt(request.URL.Path, answer); found {
		answer = assumed
	}
	return &http.Response{StatusCode: answer.status, Header: answer.header.Clone(), Body: io.NopCloser(bytes.NewReader(answer.body)), Request: request}, nil
}

func (l *Lookups) fetch(request *http.Request) (reply, error) {
	// The engine first asks which resource holds the kind. Told of none, it asks for /api/NAME, and
	// takes a 404 for an empty result.
	nothing := reply{status: http.StatusNotFound, header: http.Header{"Content-Type": {"application/json"}}}
	apiVersion, inGroup := strings.CutPrefix(request.URL.Path, "/apis/")
	if inGroup && (l.client == nil || slices.Contains(l.pending, apiVersion)) {
		nothing.status, nothing.body = http.StatusOK, []byte(`{"kind":"APIResourceList","apiVersion":"v1"}`)
		return nothing, nil
	}
	if l.client == nil || len(l.pending) > 0 && request.URL.Path == "/api" {
		return nothing, nil
	}
	forwarded := request.Clone(request.Context())
	forwarded.URL, forwarded.Host = l.client.rest.Get().AbsPath(request.URL.Path).URL(), ""
	if limiter := l.client.rest.GetRateLimiter(); limiter != nil {
		limiter.Accept()
	}
	response, err := l.client.http.Do(forwarded)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusForbidden && l.ForbiddenIsEmpty {
		nothing.forbidden = true
		return nothing, nil
	}
	body, err := io.ReadAll(response.Body)
	if response.StatusCode == http.StatusNotFound && !sentByAPIServer(response.Header) && !isStatus(body) {
		return reply{}, errors.New(describeReply(request.URL.Path, response.StatusCode, response.Header))
	}
	return reply{status: response.StatusCode, header: response.Header, body: body}, err
}

// Blind reports whether a template called lookup while it was empty.
func (l *Lookups) Blind() bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.client == nil && len(l.replies) > 0
}

// Forbidden returns the paths that were taken for empty because they may not be read.
func (l *Lookups) Forbidden() []string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	var paths []string
	for asked, answer := range l.replies {
		if answer.forbidden {
			paths = append(paths, asked)
		}
	}
	slices.Sort(paths)
	return paths
}

// Missed reports whether a template looked for something and found nothing.
func (l *Lookups) Missed() bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, answer := range l.replies {
		if answer.status == http.StatusNotFound {
			return true
		}
	}
	return false
}

// Secrets returns each Secret, and each list of them, that a template has read.
func (l *Lookups) Secrets() []map[string]any {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	var found []map[string]any
	for asked, answer := range l.replies {
		var object map[string]any
		if strings.Contains(asked, "/secrets") && json.Unmarshal(answer.body, &object) == nil &&
			(object["kind"] == "Secret" || object["kind"] == "SecretList") {
			found = append(found, object)
		}
	}
	return found
}
