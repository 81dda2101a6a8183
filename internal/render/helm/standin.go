package helm

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/helm-diff2/helm-diff2/internal/support/complaint"
)

// StandInArgument makes this program stand in for the calling Helm, and do one job that may start a plugin.
// The SDKs give a plugin the name, the folder and the variables of their own process, and Helm 3 sets the
// plugin's variables in it. The releases of a batch share this process, so each such job gets another.
const StandInArgument = "__stand-in-for-helm"

// job has one of its last four fields set. It goes by stdin, as a Source may hold a password.
type job struct {
	Major    uint64
	Settings Settings

	Fetch              string
	Locate             *Source
	UpdateDependencies *dependencyJob
	PostRender         *postRenderJob
}

type dependencyJob struct {
	Path   string
	Source Source
}

type postRenderJob struct {
	Name      string
	Arguments []string
	Manifests []byte
}

type answer struct {
	Data    []byte
	Located Located
	Error   string
}

// standIn has the job done by a process that has this Helm's name and folder, and these variables more.
func (in Invocation) standIn(j job, variables []string) (answer, error) {
	j.Major, j.Settings = in.Major, in.Settings
	var request, reply, said bytes.Buffer
	self, err := os.Executable()
	if err = cmp.Or(err, gob.NewEncoder(&request).Encode(j)); err != nil {
		return answer{}, err
	}
	child := exec.Cmd{
		Path: self, Args: []string{in.program(), StandInArgument}, Dir: in.Dir, Env: in.environment(variables),
		Stdin: &request, Stdout: &reply, Stderr: &said,
		// A plugin may leave an agent running that keeps its stderr open.
		WaitDelay: time.Second / 2,
	}
	if err := child.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return answer{}, fmt.Errorf("the process that stands in for Helm failed: %w%s", err, retold(said.String()))
	}
	var a answer
	if err := gob.NewDecoder(&reply).Decode(&a); err != nil {
		return answer{}, fmt.Errorf("the process that stands in for Helm gave no answer: %w", err)
	}
	if a.Error != "" {
		// Helm 3 puts a post-renderer's stderr into its error.
		problem, quoted, _ := strings.Cut(a.Error, ". error output:\n")
		return answer{}, errors.New(problem + retold(quoted+said.String()))
	}
	return a, nil
}

// retold is for what a getter or a post-renderer has written to stderr. That of one that succeeds is dropped.
func retold(said string) string {
	return complaint.Retold(said, "run `helm template` with the same flags")
}

// StandIn is the whole work of this program under StandInArgument.
func StandIn(newSDK func(major uint64, settings Settings) SDK, in io.Reader, out io.Writer) error {
	var j job
	if err := gob.NewDecoder(in).Decode(&j); err != nil {
		return fmt.Errorf("cannot read the job: %w", err)
	}
	a, err := j.do(newSDK(j.Major, j.Settings))
	if err != nil {
		a.Error = err.Error()
	}
	return gob.NewEncoder(out).Encode(a)
}

func (j job) do(sdk SDK) (a answer, err error) {
	switch {
	case j.Locate != nil:
		a.Located, err = sdk.Locate(*j.Locate)
	case j.UpdateDependencies != nil:
		err = sdk.UpdateDependencies(j.UpdateDependencies.Path, j.UpdateDependencies.Source)
	case j.PostRender != nil:
		a.Data, err = j.PostRender.do(sdk)
	default:
		a.Data, err = sdk.Fetch(j.Fetch)
	}
	return a, err
}

func (j postRenderJob) do(sdk SDK) ([]byte, error) {
	renderer, err := sdk.PostRenderer(j.Name, j.Arguments)
	if err != nil {
		return nil, err
	}
	output, err := renderer.Run(bytes.NewBuffer(j.Manifests))
	if err != nil {
		return nil, err
	}
	return output.Bytes(), nil
}
