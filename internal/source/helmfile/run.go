package helmfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/support/blame"
	"github.com/helm-diff2/helm-diff2/internal/support/complaint"
)

// run is one start of the helmfile program.
type run struct {
	Options
	environment string
	// offline is nil unless no cluster is to be read, and the checkout is to stay as it is.
	offline *offline
	// variables are more of helmfile's.
	variables []string
	// unrecorded leaves helmfile its own choice of Helm.
	unrecorded bool
}

func (r run) build(ctx context.Context) ([]state, error) {
	given := []string{r.Path}
	for _, file := range r.ValuesFiles {
		given = append(given, r.valuesFile(file))
	}
	for _, path := range given {
		if err := r.Guard.Check(r.Base.Path(path), ""); err != nil {
			return nil, err
		}
	}
	built, _, err := r.start(ctx, []string{"build"})
	if err != nil {
		return nil, err
	}
	states, err := parseStates(built, cmp.Or(r.environment, os.Getenv("HELMFILE_ENVIRONMENT"), "default"))
	for _, s := range states {
		err = cmp.Or(err, s.checkPaths(r.Guard))
		// A template may hand the environment's password to a chart under any key.
		r.Secrets.AddCredentials(s.Values)
	}
	if err == nil {
		r.findHelms(ctx, states)
	}
	return states, err
}

func (r run) diff(ctx context.Context) ([]call, error) {
	_, private, err := r.start(ctx, []string{"diff"})
	if err != nil {
		return nil, err
	}
	calls, err := readCalls(private)
	for _, c := range calls {
		err = cmp.Or(err, r.asDeployed(c))
	}
	return calls, err
}

// start returns what helmfile prints, and the folder of its recorder.
func (r run) start(ctx context.Context, subcommand []string) (output []byte, private string, err error) {
	if private, err = r.Private(); err != nil {
		return nil, "", err
	}
	r.Guard.Own(private)
	recorder, err := installRecorder(private, settings{Helm: r.Helm, Plugins: r.Plugins, Version: r.HelmVersion, Offline: r.offline})
	if err != nil {
		return nil, "", fmt.Errorf("cannot set up the stand-in for Helm: %w", err)
	}
	arguments := r.arguments()
	if !r.unrecorded {
		arguments = append(arguments, "--helm-binary", recorder)
	}
	command := exec.CommandContext(ctx, "helmfile", append(arguments, subcommand...)...)
	if dir := r.Base.Path("."); r.Base != nil && !r.Lacks(".") {
		command.Dir = dir
	}
	temporary := filepath.Join(private, temporaryDir)
	// helmfile reads the version of the plugin named diff to choose its flags.
	command.Env = slices.Concat(command.Environ(), r.variables, []string{
		"TMPDIR=" + temporary, "TMP=" + temporary,
		"HELM_PLUGINS=" + filepath.Join(private, pluginsDir) + string(filepath.ListSeparator) + r.Plugins,
	})
	if r.offline != nil {
		// helmfile itself asks the cluster for its version.
		command.Env = append(command.Env, "KUBECONFIG="+filepath.Join(private, "no-cluster"), "KUBERNETES_SERVICE_HOST=")
	}
	var said strings.Builder
	command.Stderr, command.WaitDelay = &said, time.Second/2
	output, err = command.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, "", errors.New("--helmfile needs the helmfile program on PATH")
	}
	if err != nil {
		return nil, "", r.failure(subcommand[0], err, strings.ReplaceAll(said.String(), recorder, "helm"))
	}
	return output, private, r.noteDecrypted(private)
}

// failure tells what is safe of helmfile's error, which quotes values, rendered files and the arguments of hooks.
func (r run) failure(subcommand string, err error, said string) error {
	again := "helmfile"
	if r.environment != "" {
		again += " -e " + r.environment
	}
	// Unlike diff, template needs no cluster and no plugin.
	again += " " + strings.Replace(subcommand, "diff", "template", 1)
	if retold := complaint.Retold(said, "run `"+again+"`"); retold != "" {
		err = fmt.Errorf("helmfile %s failed%s", subcommand, retold)
	} else {
		err = fmt.Errorf("helmfile %s failed: %w", subcommand, err)
	}
	if complaint.BlamesFiles(said) {
		return blame.OnFiles(err)
	}
	return err
}

func (r run) arguments() []string {
	arguments := []string{"--file", r.Base.Path(r.Path), "--log-level", "warn", "--no-color"}
	if r.environment != "" {
		arguments = append(arguments, "--environment", r.environment)
	}
	for _, selector := range r.Selectors {
		arguments = append(arguments, "--selector", selector)
	}
	if r.SkipDeps {
		arguments = append(arguments, "--skip-deps")
	}
	if r.offline != nil {
		arguments = append(arguments, "--allow-no-matching-release")
	}
	for _, file := range r.ValuesFiles {
		if !r.Lacks(r.valuesFile(file)) {
			arguments = append(arguments, "--state-values-file="+r.onThisSide(file))
		}
	}
	for _, flag := range r.Flags {
		if r.Base != nil {
			flag = r.Base.AtBase(flag)
		}
		arguments = append(arguments, flag)
	}
	return arguments
}

// valuesFile returns where helmfile finds a file of --state-values-file. It works beside a single helmfile, and
// here for a folder of several.
func (r run) valuesFile(name string) string {
	dir := r.Path
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	if beside := (source.Release{Dir: dir}).Path(name); exists(beside) {
		return beside
	}
	return source.Release{}.Path(name)
}

// onThisSide leaves a relative name as it is where it can, as each nested helmfile looks that up for itself.
func (r run) onThisSide(name string) string {
	if r.Base == nil {
		return name
	}
	path := r.Base.Path(r.valuesFile(name))
	if inBase := r.Base.Working(path) != path; inBase && !filepath.IsAbs(name) {
		return name
	}
	return path
}
