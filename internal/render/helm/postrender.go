package helm

import (
	"bytes"
	"fmt"
)

// PostRenderer is the interface of both SDKs.
type PostRenderer interface {
	Run(rendered *bytes.Buffer) (*bytes.Buffer, error)
}

// Watched returns the post-renderer so that it runs as under the release's Helm, the request hears of its
// input, and its errors name it.
func (r Request) Watched() PostRenderer { return watched{r} }

type watched struct{ request Request }

func (w watched) Run(rendered *bytes.Buffer) (*bytes.Buffer, error) {
	r := w.request
	// Helm hands its global flags to a getter, but not to a post-renderer.
	output, err := r.Invocation.standIn(job{PostRender: &postRenderJob{Name: r.PostRenderer, Arguments: r.PostRendererArgs, Manifests: rendered.Bytes()}}, nil)
	if err == nil {
		return bytes.NewBuffer(output.Data), nil
	}
	if r.PostRendering != nil {
		r.PostRendering(rendered.String())
	}
	return nil, fmt.Errorf("the post-renderer %s failed: %w", r.PostRenderer, err)
}
