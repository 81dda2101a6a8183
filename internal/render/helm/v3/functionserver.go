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

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
)

const (
	// The Helm 3 SDK takes no template functions, and lookup is the one that calls back. So the templates are rewritten
	// to ask it for an object of this API. The object's name is a function with its arguments, as JSON in base32.
	functionsAPI = "functions.diff2.invalid/v1"
	// textPrefix starts a name that holds a text for tpl instead. JSON would spoil one that is not UTF-8.
	textPrefix = "tpl-"
	// lastResult is the function that repeats the answer before.
	lastResult = "lastResult"
)

// functionServer answers those lookups in this process, and hands on all others.
type functionServer struct {
	rewriter
	others http.RoundTripper
	last   any
	// calledVolatile says that a template has got a random or clock value from here.
	calledVolatile bool
}

func newFunctionServer(request helm.Request) *functionServer {
	return &functionServer{
		rewriter: rewriter{replaced: request.ReplacedFunctions(), volatile: helm.VolatileFunctions()}, others: request.Lookup.Transport,
	}
}

func (s *functionServer) RoundTrip(request *http.Request) (*http.Response, error) {
	asked, isOurs := strings.CutPrefix(request.URL.Path, "/apis/"+functionsAPI)
	if !isOurs {
		return s.others.RoundTrip(request)
	}
	answer := map[string]any{"apiVersion": "v1", "kind": "APIResourceList", "resources": []any{map[string]any{"name": "calls", "kind": "Call"}}}
	if name, isCall := strings.CutPrefix(asked, "/calls/"); isCall {
		var err error
		if s.last, err = s.answer(name); err != nil {
			return nil, err
		}
		answer = map[string]any{"apiVersion": functionsAPI, "kind": "Call", "result": s.last}
	}
	body, err := json.Marshal(answer)
	header := http.Header{"Content-Type": {"application/json"}}
	return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(bytes.NewReader(body)), Request: request}, err
}

func (s *functionServer) answer(name string) (any, error) {
	encoded, isText := strings.CutPrefix(name, textPrefix)
	data, err := base32.StdEncoding.DecodeString(encoded)
	if isText {
		return []byte(s.rewrite(string(data))), err // JSON has bytes in base64.
	}
	var words []json.RawMessage
	var function string
	if err != nil || json.Unmarshal(data, &words) != nil || len(words) == 0 || json.Unmarshal(words[0], &function) != nil {
		return nil, errors.ErrUnsupported
	}
	if function == lastResult {
		return s.last, nil
	}
	s.calledVolatile = s.calledVolatile || s.volatile[function] != nil
	return call(reflect.ValueOf(s.replaced[function]), words[1:])
}

func call(function reflect.Value, words []json.RawMessage) (any, error) {
	if !function.IsValid() || function.Type().NumIn() != len(words) {
		return nil, errors.ErrUnsupported
	}
	arguments := make([]reflect.Value, len(words))
	for i, word := range words {
		argument := reflect.New(function.Type().In(i))
		if err := json.Unmarshal(word, argument.Interface()); err != nil {
			return nil, err
		}
		arguments[i] = argument.Elem()
	}
	results := function.Call(arguments)
	err, _ := results[len(results)-1].Interface().(error)
	return results[0].Interface(), err
}
