package e2e

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/helm-diff2/helm-diff2/internal/output/plantest"
)

// TestScripts runs each transcript in testdata/script under both Helms. Beside testscript's own commands:
//
//	status N PROGRAM...    run the program, and expect exactly this exit status
//	chart DIR FILE...      make a chart whose templates are these files
//	sub FILE OLD NEW       replace text in a file
//	[helm3], [helm4]       conditions
//
// @NS@ in any file stands for the script's own namespace. DIFF2_UPDATE=1 rewrites the files that cmp expects.
func TestScripts(t *testing.T) {
	t.Parallel()
	for _, helm := range []helmProgram{world.helm3, world.helm4} {
		t.Run(helm.String(), func(t *testing.T) {
			testscript.Run(t, testscript.Params{
				Dir: "testdata/script", UpdateScripts: os.Getenv("DIFF2_UPDATE") != "" && helm.major == 4,
				Setup:     func(env *testscript.Env) error { return setUpScript(env, helm) },
				Condition: func(name string) (bool, error) { return name == helm.String(), nil },
				Cmds:      map[string]func(*testscript.TestScript, bool, []string){"status": status, "chart": makeChart, "sub": substitute},
			})
		})
	}
}

func setUpScript(env *testscript.Env, helm helmProgram) error {
	namespace, variables, err := setUpUser(helm, env.WorkDir)
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		env.Setenv(name, value)
	}
	// kubectl then needs no -n either.
	config, loadErr := clientcmd.LoadFromFile(world.kubeconfig)
	if err = errors.Join(err, loadErr); err != nil {
		return err
	}
	config.Contexts[config.CurrentContext].Namespace = namespace
	env.Setenv("KUBECONFIG", filepath.Join(env.WorkDir, ".home", "kubeconfig"))
	return errors.Join(clientcmd.WriteToFile(*config, env.Getenv("KUBECONFIG")),
		filepath.WalkDir(env.WorkDir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			data, err := os.ReadFile(path)
			return errors.Join(err, os.WriteFile(path, bytes.ReplaceAll(data, []byte("@NS@"), []byte(namespace)), 0o600))
		}))
}

func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
	if stdout := ts.ReadFile("stdout"); strings.HasPrefix(stdout, planStart) {
		ts.Check(plantest.Validate([]byte(stdout)))
	}
}

func makeChart(ts *testscript.TestScript, _ bool, args []string) {
	templates := filepath.Join(ts.MkAbs(args[0]), "templates")
	ts.Check(errors.Join(os.RemoveAll(templates), os.MkdirAll(templates, 0o700)))
	ts.Check(os.WriteFile(filepath.Join(templates, "..", "Chart.yaml"), []byte("apiVersion: v2\nname: app\nversion: 1.0.0\n"), 0o600))
	for _, name := range args[1:] {
		ts.Check(os.WriteFile(filepath.Join(templates, filepath.Base(name)), []byte(ts.ReadFile(name)), 0o600))
	}
}

func substitute(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o600))
}
