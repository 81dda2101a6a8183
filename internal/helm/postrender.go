package helm

import (
	"bytes"
	"fmt"
)

// PostRenderer is the interface of both SDKs.
type PostRenderer interface {
	Run(rendered *bytes.Buffer) (*bytes.Buffer, error)
}

// Watched returns the post-renderer so that it runs in its folder, the request hears of its input, and
// its errors name it.
func (r Request) Watched(renderer PostRenderer) PostRenderer { return watched{renderer, r} }

type watched struct {
	renderer PostRenderer
	request  Request
}

func (w watched) Run(rendered *bytes.Buffer) (*bytes.Buffer, error) {
	if dir := w.request.PostRendererDir; dir != "" {
		leave, err := w.request.Workdir.enter(dir)
		if err != nil {
			return nil, fmt.Errorf("cannot run the post-renderer %s: %w", w.request.PostRenderer, err)
		}
		defer leave()
	}
	input := rendered.String()
	output, err := w.renderer.Run(rendered)
	if err == nil {
		return output, nil
	}
	if w.request.PostRendering != nil {
		w.request.PostRendering(input)
	}
	return nil, fmt.Errorf("the post-renderer %s failed: %w", w.request.PostRenderer, err)
}
