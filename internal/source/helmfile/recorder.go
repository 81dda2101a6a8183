package helmfile

import (
	"cmp"
	"context"
	cryptorand "crypto/rand"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/source/helmfile/backend"
	"github.com/helm-diff2/helm-diff2/internal/support/wholefile"
)

// The recorder is this same program under another name, in the private folder. helmfile runs it as its
// Helm; it writes down each `diff upgrade`, and hands all else to the real Helm.
const (
	recorderName = "helm-diff2-recorder"
	settingsFile = "settings.json"
	callsDir     = "calls"
	pluginsDir   = "plugins"
	temporaryDir = "tmp"
)

type settings struct {
	Helm, Plugins, Version string
	Offline                *offline
}

// call is one `helm diff upgrade`.
type call struct {
	Name, Chart, Dir string
	Flags            []string
	// BuildsDependencies says that helmfile asked for a `dependency build` which was not done.
	BuildsDependencies bool

	joined bool
}

// flag returns the last value of a flag.
func (c call) flag(name string) (value string) {
	for i, argument := range c.Flags {
		if joined, isJoined := strings.CutPrefix(argument, name+"="); isJoined {
			value = joined
		} else if argument == name && i+1 < len(c.Flags) {
			value = c.Flags[i+1]
		}
	}
	return value
}

func installRecorder(private string, s settings) (recorder string, err error) {
	if s.Helm, err = exec.LookPath(s.Helm); err == nil {
		s.Helm, err = filepath.Abs(s.Helm)
	}
	self, selfErr := os.Executable()
	if err = cmp.Or(err, selfErr); err != nil {
		return "", err
	}
	recorder = filepath.Join(private, recorderName+filepath.Ext(self))
	// Windows lets few users make links.
	if os.Symlink(self, recorder) != nil {
		err = wholefile.Copy(self, recorder)
	}
	if s.Offline != nil {
		err = cmp.Or(err, installSecretsPlugin(recorder))
	}
	plugin := filepath.Join(private, pluginsDir, backend.Name)
	data, _ := json.Marshal(s)
	return recorder, cmp.Or(err,
		os.Mkdir(filepath.Join(private, callsDir), 0o700), os.Mkdir(filepath.Join(private, temporaryDir), 0o700), os.MkdirAll(plugin, 0o700),
		os.WriteFile(filepath.Join(private, settingsFile), data, 0o600),
		os.WriteFile(filepath.Join(plugin, "plugin.yaml"), backend.Manifest("0"), 0o600))
}

// IsRecorder reports whether the program was started as helmfile's Helm.
func IsRecorder(program string) bool { return strings.HasPrefix(filepath.Base(program), recorderName) }

// RunRecorder stands in for Helm, with the program's path and its arguments.
func RunRecorder(ctx context.Context, argv []string) error {
	private, arguments := filepath.Dir(argv[0]), argv[1:]
	// helmfile puts --kubeconfig and --kube-context before the command.
	start := 0
	for start+1 < len(arguments) && strings.HasPrefix(arguments[start], "--kube") {
		start += 2
	}
	if rest := arguments[start:]; len(rest) >= 5 && slices.Equal(rest[:3], []string{"diff", "upgrade", "--allow-unreleased"}) {
		return record(private, call{Name: rest[3], Chart: rest[4], Flags: slices.Concat(arguments[:start], rest[5:])})
	}
	var actual settings
	data, err := os.ReadFile(filepath.Join(private, settingsFile))
	if err = cmp.Or(err, json.Unmarshal(data, &actual)); err != nil {
		return err
	}
	if actual.Version != "" && slices.Equal(arguments, []string{"version", "--short"}) {
		_, err := fmt.Println(actual.Version)
		return err
	}
	if rest := arguments[start:]; len(rest) >= 3 && slices.Equal(rest[:2], []string{"dependency", "build"}) && hasNothingToBuild(rest[2]) {
		return nil
	}
	if actual.Offline != nil {
		if answered, err := actual.Offline.answer(private, arguments[start:]); answered || err != nil {
			return err
		}
		// helmfile has a chart that it patches rendered against the cluster.
		arguments = slices.DeleteFunc(arguments, func(argument string) bool { return argument == "--dry-run=server" })
	}
	helm := exec.CommandContext(ctx, actual.Helm, arguments...)
	helm.Env, helm.Stdin, helm.Stdout, helm.Stderr = append(os.Environ(), "HELM_PLUGINS="+actual.Plugins), os.Stdin, os.Stdout, os.Stderr
	if file, decrypts := fileToDecrypt(arguments[start:]); decrypts {
		return recordDecrypted(private, file, helm, actual.Offline)
	}
	return helm.Run()
}

// record keeps a call, with copies of the files that helmfile removes when it ends.
func record(private string, c call) (err error) {
	kept := filepath.Join(private, callsDir, cryptorand.Text())
	if c.Dir, err = os.Getwd(); err != nil {
		return err
	}
	if err := os.Mkdir(kept, 0o700); err != nil {
		return err
	}
	c.BuildsDependencies = exists(buildMark(private, c.Chart))
	temporary := filepath.Join(private, temporaryDir)
	if strings.HasPrefix(c.Chart, temporary) {
		chart := filepath.Join(kept, filepath.Base(c.Chart))
		if err := keep(c.Chart, chart); err != nil {
			return err
		}
		c.Chart = chart
	}
	for i := 1; i < len(c.Flags); i++ {
		if c.Flags[i-1] == "--values" && exists(c.Flags[i]) {
			values := filepath.Join(kept, fmt.Sprintf("%d-%s", i, filepath.Base(c.Flags[i])))
			if err := keep(c.Flags[i], values); err != nil {
				return err
			}
			c.Flags[i] = values
		}
	}
	data, err := json.Marshal(c)
	return cmp.Or(err, os.WriteFile(kept+".json", data, 0o600))
}

func keep(from, to string) error {
	if info, err := os.Stat(from); err == nil && info.IsDir() {
		return os.CopyFS(to, os.DirFS(from))
	}
	return wholefile.Copy(from, to)
}

func readCalls(private string) ([]call, error) {
	files := os.DirFS(filepath.Join(private, callsDir))
	names, err := fs.Glob(files, "*.json")
	calls := make([]call, len(names))
	for i, name := range names {
		data, readErr := fs.ReadFile(files, name)
		err = cmp.Or(err, readErr, json.Unmarshal(data, &calls[i]))
	}
	return calls, err
}
