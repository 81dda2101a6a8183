package v3

import (
	"bytes"
	"encoding/base32"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strings"
	"text/template"

	"k8s.io/client-go/rest"
)

// The Helm 3 SDK takes no template functions, and lookup is the one that calls back. So the templates are
// rewritten to ask it for an object of this API, whose name holds the function and its arguments.
const pinsAPI = "pins.diff2.invalid/v1"

// pinServer answers those lookups, and hands on all others.
type pinServer struct {
	functions template.FuncMap
	others    http.RoundTripper
}

func servingPins(lookup *rest.Config, functions template.FuncMap) *rest.Config {
	functions["tpl"] = func(text string) string { return pinned(text, true) }
	config := rest.CopyConfig(lookup)
	config.Transport = pinServer{functions: functions, others: lookup.Transport}
	return config
}

func (s pinServer) RoundTrip(request *http.Request) (*http.Response, error) {
	asked, isPin := strings.CutPrefix(request.URL.Path, "/apis/"+pinsAPI)
	if !isPin {
		return s.others.RoundTrip(request)
	}
	answer := map[string]any{"apiVersion": "v1", "kind": "APIResourceList", "resources": []any{map[string]any{"name": "calls", "kind": "Call"}}}
	if name, isCall := strings.CutPrefix(asked, "/calls/"); isCall {
		result, err := s.call(name)
		if err != nil {
			return nil, err
		}
		answer = map[string]any{"apiVersion": pinsAPI, "kind": "Call", "result": result}
	}
	body, err := json.Marshal(answer)
	header := http.Header{"Content-Type": {"application/json"}}
	return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(bytes.NewReader(body)), Request: request}, err
}

func (s pinServer) call(encoded string) (any, error) {
	var words []json.RawMessage
	var name string
	data, err := base32.StdEncoding.DecodeString(encoded)
	if err != nil || json.Unmarshal(data, &words) != nil || len(words) == 0 || json.Unmarshal(words[0], &name) != nil {
		return nil, errors.ErrUnsupported
	}
	function := reflect.ValueOf(s.functions[name])
	if !function.IsValid() || function.Type().NumIn() != len(words)-1 {
		return nil, errors.ErrUnsupported
	}
	arguments := make([]reflect.Value, len(words)-1)
	for i, word := range words[1:] {
		argument := reflect.New(function.Type().In(i))
		if err := json.Unmarshal(word, argument.Interface()); err != nil {
			return nil, err
		}
		arguments[i] = argument.Elem()
	}
	results := function.Call(arguments)
	err, _ = results[len(results)-1].Interface().(error)
	return results[0].Interface(), err
}
