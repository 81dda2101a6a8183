package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
	"github.com/helm-diff2/helm-diff2/internal/source/settings"
	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
)

func newBatchFlags() (*batchFlags, *pflag.FlagSet) {
	flags, set := new(batchFlags), pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.register(set)
	return flags, set
}

func settingsKeys() settings.Keys {
	keys := settings.Keys{NewFlags: func() *pflag.FlagSet { _, set := newBatchFlags(); return set }}
	for i := range batchSources() {
		keys.Sources = append(keys.Sources, flagsOfSource(i))
	}
	return keys
}

// settingsFile is .helm-diff2.yaml for one command.
type settingsFile struct {
	app   *app
	given *pflag.FlagSet
	// withBase is nil without --base. With it, or for a comment, the file may be a stranger's.
	withBase *checkout.Guard
	comments bool
	// namesSources says that the command line says what to plan or to show, so that the file's targets are not used.
	namesSources bool
}

// dir is the top of the repository, or the working folder where there is none.
func (s settingsFile) dir() string {
	here := checkout.Physical(".")
	top := cmp.Or(checkout.Root(here), here)
	if s.withBase != nil {
		top = s.withBase.Base.Top()
	}
	// Messages then have the paths as they are written.
	if top == here {
		return "."
	}
	return top
}

// apply gives the command the flags that it has from nowhere else, and returns all that counts of the file.
func (s settingsFile) apply() (settings.InForce, error) {
	inForce, err := s.read()
	if err != nil {
		return inForce, err
	}
	for _, section := range append([]settings.Section{inForce.Shared}, inForce.Targets...) {
		for key := range section.Values {
			variable := helmVariableFor(key)
			if variable != "" && section.Name != "" && !s.namesSources {
				fmt.Fprintf(s.app.stderr, "Note: %s is set, so the key %s of the target %s does not count.\n", variable, key, section.Name)
			}
			if s.given.Changed(key) || variable != "" || key == "diff-tool" && s.given.Changed("output") {
				delete(section.Values, key)
				delete(section.AtBase, key)
			}
		}
	}
	return inForce, inForce.Shared.Values.Apply(s.given)
}

// helmVariableFor names the variable that is set in the place of one of Helm's global flags, or nothing. Helm takes those
// flags off a plugin's command line, and passes them on so.
func helmVariableFor(key string) string {
	name := map[string]string{
		"kube-context": "HELM_KUBECONTEXT", "kubeconfig": "KUBECONFIG", "namespace": "HELM_NAMESPACE", "kube-apiserver": "HELM_KUBEAPISERVER",
		"kube-token": "HELM_KUBETOKEN", "kube-as-user": "HELM_KUBEASUSER", "kube-as-group": "HELM_KUBEASGROUPS", "kube-ca-file": "HELM_KUBECAFILE",
		"kube-tls-server-name": "HELM_KUBETLS_SERVER_NAME",
	}[key]
	value := os.Getenv(name)
	// Helm always gives a plugin a namespace: if the user names none, that of the context.
	unasked := key == "namespace" && os.Getenv("HELM_PLUGIN_NAME") != "" && value == new(cmdline.Helm).Target("").Cluster.DefaultNamespace()
	if value == "" || unasked {
		return ""
	}
	return name
}

func (s settingsFile) read() (settings.InForce, error) {
	keys, path := settingsKeys(), filepath.Join(s.dir(), settings.Name)
	guard := s.withBase
	if guard == nil && s.comments {
		guard = &checkout.Guard{TrackedOnly: true}
	}
	head, isThere, err := s.parse(path, guard)
	if err == nil && guard != nil {
		reads := func(key string, inTarget bool) bool {
			namesPaths := inTarget || slices.Contains(keys.PathKeys(), key)
			return namesPaths && !s.namesSources || !namesPaths && s.given.Lookup(key) != nil
		}
		err = keys.Refuse(head, settings.Stranger{Guard: guard, Dir: s.dir(), Reads: reads})
	}
	if err != nil {
		return settings.InForce{}, err
	}
	if !isThere {
		s.noteMisplaced()
	}
	head = s.withHelmfile(head, nil)
	if s.withBase == nil {
		return keys.Alone(head), nil
	}
	// What is wrong at the base holds no rule, and must not stand in the way of its repair.
	base, wasThere, _ := s.parse(s.withBase.Base.Path(path), guard)
	if !isThere && !wasThere {
		return keys.Alone(head), nil
	}
	return keys.Stricter(head, s.withHelmfile(base, s.withBase.Base)), nil
}

func (s settingsFile) parse(path string, guard *checkout.Guard) (_ settings.File, isThere bool, _ error) {
	if err := guard.Check(path, ""); err != nil {
		return settings.File{}, true, err
	}
	text, err := textfile.ReadUpTo(path, 1)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !checkout.Exists(path):
		return settings.File{}, false, nil
	case err != nil:
		return settings.File{}, true, fmt.Errorf("cannot read the settings: %w", err)
	}
	file, err := settingsKeys().Parse(text, s.dir())
	return file, true, err
}

// withHelmfile gives a file without targets the helmfile of the working folder, or else that at the top, as a commit has it.
func (s settingsFile) withHelmfile(file settings.File, commit *checkout.Base) settings.File {
	for _, dir := range []string{".", s.dir()} {
		for _, name := range settings.Helmfiles() {
			if path := filepath.Join(dir, name); len(file.Targets) == 0 && !s.namesSources && checkout.Exists(commit.Path(path)) {
				file.Targets = []settings.Target{{Values: settings.Values{"helmfile": {path}}}}
			}
		}
	}
	return file
}

// noteMisplaced tells of a file that was meant to be read, as a gate that is not there fails nothing.
func (s settingsFile) noteMisplaced() {
	for _, path := range []string{settings.Name, filepath.Join(s.dir(), ".helm-diff2.yml")} {
		if checkout.Exists(path) {
			fmt.Fprintf(s.app.stderr, "Note: %s is not read; the settings are in %s, at the top of the repository.\n", path, settings.Name)
		}
	}
}
