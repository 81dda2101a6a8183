package helm

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
)

// PostRenderer is the interface of both SDKs.
type PostRenderer interface {
	Run(rendered *bytes.Buffer) (*bytes.Buffer, error)
}

// PostRendererProgram is the name under which this program only runs a post-renderer. The SDKs start one in
// the working folder, which all releases of a batch share, so one that needs another gets a process between.
// The arguments are Helm's major version, the post-renderer, and its own.
const PostRendererProgram = "helm-diff2-post-renderer"

// Watched returns the post-renderer so that it runs in its folder, the request hears of its input, and
// its errors name it.
func (r Request) Watched(renderer PostRenderer) PostRenderer { return watched{renderer, r} }

type watched struct {
	renderer PostRenderer
	request  Request
}

func (w watched) Run(rendered *bytes.Buffer) (*bytes.Buffer, error) {
	run := w.renderer.Run
	if w.request.PostRendererDir != "" {
		run = w.runInItsFolder
	}
	input := rendered.String()
	output, err := run(rendered)
	if err == nil {
		return output, nil
	}
	if w.request.PostRendering != nil {
		w.request.PostRendering(input)
	}
	return nil, fmt.Errorf("the post-renderer %s failed: %w", w.request.PostRenderer, err)
}

func (w watched) runInItsFolder(rendered *bytes.Buffer) (*bytes.Buffer, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	major := strconv.FormatUint(w.request.Capabilities.Helm.Major(), 10)
	var output, complaint bytes.Buffer
	child := exec.Cmd{
		Path: self, Args: append([]string{PostRendererProgram, major, w.request.PostRenderer}, w.request.PostRendererArgs...),
		Dir: w.request.PostRendererDir, Stdin: rendered, Stdout: &output, Stderr: &complaint,
	}
	if err := child.Run(); err != nil {
		return nil, errors.New(cmp.Or(strings.TrimPrefix(strings.TrimSpace(complaint.String()), "Error: "), err.Error()))
	}
	return &output, nil
}

// PostRender is the whole work of PostRendererProgram.
func PostRender(sdk SDK, name string, arguments []string, in io.Reader, out io.Writer) error {
	renderer, err := sdk.PostRenderer(name, arguments)
	if err != nil {
		return err
	}
	var input bytes.Buffer
	if _, err := input.ReadFrom(in); err != nil {
		return err
	}
	output, err := renderer.Run(&input)
	if err != nil {
		return err
	}
	_, err = output.WriteTo(out)
	return err
}
