package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/rest"
)

// do waits for a free slot, and sends the request.
func (c *Client) do(ctx context.Context, request *rest.Request) (rest.Result, error) {
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return rest.Result{}, context.Cause(ctx)
	}
	var header http.Header
	reply := request.Do(context.WithValue(ctx, replyHeaderKey{}, &header))
	err := reply.Error()
	if failure, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsUnexpectedServerError(err) {
		err = withoutStatus(failure, request.URL().Path, header)
	}
	return reply, err
}

// withoutStatus returns the error for a failure whose body is no Status. client-go's own quotes the
// body, and takes every 404 for NotFound.
func withoutStatus(failure *apierrors.StatusError, path string, header http.Header) error {
	status := failure.Status()
	status.Message = describeReply(path, int(status.Code), header)
	if status.Code == http.StatusNotFound && !sentByAPIServer(header) {
		return errors.New(status.Message)
	}
	return &apierrors.StatusError{ErrStatus: status}
}

// The API server too answers in plain text, as for a resource that it does not serve, but it gives
// every reply an audit ID.
func sentByAPIServer(header http.Header) bool { return header.Get("Audit-Id") != "" }

func isStatus(body []byte) bool {
	var head metav1.TypeMeta
	return kjson.Unmarshal(body, &head) == nil && head.Kind == "Status"
}

func describeReply(path string, code int, header http.Header) string {
	message := fmt.Sprintf("the reply to %s is %d %s", path, code, http.StatusText(code))
	if !sentByAPIServer(header) {
		message += ", and is not the API server's; check the cluster's address and any proxy before it"
	}
	return message
}

// send decodes the reply into result, and returns the server's warnings. client-go's dynamic and
// metadata clients would quote a reply that they cannot decode, and that may be a Secret.
func (c *Client) send(ctx context.Context, request *rest.Request, result any) ([]string, error) {
	reply, err := c.do(ctx, request)
	if err != nil {
		return nil, err
	}
	body, _ := reply.Raw()
	if kjson.Unmarshal(body, result) != nil {
		return nil, fmt.Errorf("the reply to %s is not the JSON that the API server sends", request.URL().Path)
	}
	var warnings []string
	for _, warning := range reply.Warnings() {
		warnings = append(warnings, warning.Text)
	}
	return warnings, nil
}

// sendForObject is send for a reply that must be the object at this address.
func (c *Client) sendForObject(ctx context.Context, request *rest.Request, at Address) (map[string]any, []string, error) {
	var object map[string]any
	warnings, err := c.send(ctx, request, &object)
	if err != nil {
		return nil, nil, err
	}
	if object["metadata"] == nil {
		return nil, nil, fmt.Errorf("the reply for %s %q is not an object", at.Resource.Resource, at.Name)
	}
	return object, warnings, nil
}

// replyHeaderKey finds, in a request's context, the *http.Header that is to get the reply's.
type replyHeaderKey struct{}

// headerKeeper hands a reply's header to the sender of the request, as a rest.Result does not have it.
type headerKeeper struct{ next http.RoundTripper }

func (k headerKeeper) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := k.next.RoundTrip(request)
	if header, wanted := request.Context().Value(replyHeaderKey{}).(*http.Header); wanted && err == nil {
		*header = response.Header
	}
	return response, err
}
