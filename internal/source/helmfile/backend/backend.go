// Package backend installs helm-diff2 as the Helm plugin named diff, which is the one that helmfile runs.
package backend

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/support/wholefile"
)

// Name is helm-diff's name as a plugin.
const Name = "diff"

const (
	// compatible is the helm-diff whose flags are all taken. helmfile reads it to choose what to pass.
	compatible = "3.15.13"
	folder     = "helm-diff2-as-diff"
	// Helm looks for plugins one folder deep, and so does not find one in here.
	asideFolder = ".set-aside-by-diff2"
)

// Version returns the version under which a helm-diff2 stands in for helm-diff.
func Version(own string) string { return compatible + "+diff2." + own }

// Manifest returns the plugin.yaml.
func Manifest(own string) []byte {
	return fmt.Appendf(nil, `name: %s
version: %q
usage: Say what helm upgrade will do (helm-diff2)
description: helm-diff2 under helm-diff's name. Remove it with "helm diff backend uninstall".
platformCommand:
  - command: ${HELM_PLUGIN_DIR}/bin/diff2
`, Name, Version(own))
}

// TakenError says that a real helm-diff has the name.
type TakenError struct{ Dir string }

func (e *TakenError) Error() string {
	return fmt.Sprintf("another plugin named diff is installed in %s; pass --force to set it aside until `backend uninstall`", e.Dir)
}

// Plugins are the folders of HELM_PLUGINS. The backend goes into the first.
type Plugins []string

// Install installs the running program, or refreshes an earlier copy, and says what it did.
func (p Plugins) Install(version string, force bool) (string, error) {
	self, err := os.Executable()
	if err != nil || len(p) == 0 {
		return "", cmp.Or(err, errors.New("HELM_PLUGINS is empty; unset it, or name a folder"))
	}
	dir, others := filepath.Join(p[0], folder), p.others()
	if len(others) > 0 && !force {
		return "", &TakenError{Dir: others[0]}
	}
	// helmfile does not follow a link to a plugin, so this is a real folder. plugin.yaml comes last, so
	// that Helm never finds half a plugin, or two of one name.
	binary := filepath.Join(dir, "bin", "diff2"+filepath.Ext(self))
	complete := "#!/bin/sh\nexec \"$HELM_PLUGIN_DIR/bin/diff2\" __complete \"$@\" 2>/dev/null\n"
	if err := os.MkdirAll(filepath.Dir(binary), 0o755); err != nil {
		return "", err
	}
	if err := cmp.Or(wholefile.Copy(self, binary), os.WriteFile(filepath.Join(dir, "plugin.complete"), []byte(complete), 0o755)); err != nil {
		return "", err
	}
	done := "`helm diff` now runs helm-diff2 " + version + ", from " + dir + "."
	for _, other := range others {
		aside := filepath.Join(filepath.Dir(other), asideFolder)
		if err := cmp.Or(os.MkdirAll(aside, 0o755), os.Rename(other, filepath.Join(aside, filepath.Base(other)))); err != nil {
			return "", fmt.Errorf("cannot set %s aside: %w", other, err)
		}
		done += "\nSet aside: " + other
	}
	return done, os.WriteFile(filepath.Join(dir, "plugin.yaml"), Manifest(version), 0o644)
}

// others returns the folders of plugins named diff that are not this backend.
func (p Plugins) others() []string {
	var dirs []string
	for _, plugins := range p {
		entries, _ := os.ReadDir(plugins)
		for _, entry := range entries {
			var plugin struct{ Name string }
			dir := filepath.Join(plugins, entry.Name())
			if data, err := os.ReadFile(filepath.Join(dir, "plugin.yaml")); err == nil && yaml.Unmarshal(data, &plugin) == nil &&
				plugin.Name == Name && dir != filepath.Join(p[0], folder) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// Uninstall removes the backend, brings back what Install set aside, and says what it did.
func (p Plugins) Uninstall() (string, error) {
	var done []string
	for _, plugins := range p {
		dir, aside := filepath.Join(plugins, folder), filepath.Join(plugins, asideFolder)
		if _, err := os.Stat(dir); err == nil {
			if err := os.RemoveAll(dir); err != nil {
				return "", err
			}
			done = append(done, "Removed: "+dir)
		}
		entries, _ := os.ReadDir(aside)
		for _, entry := range entries {
			back := filepath.Join(plugins, entry.Name())
			if err := os.Rename(filepath.Join(aside, entry.Name()), back); err != nil {
				return "", fmt.Errorf("cannot bring back the plugin in %s: %w", aside, err)
			}
			done = append(done, "Brought back: "+back)
		}
		_ = os.Remove(aside) // It is empty now, or was never there.
	}
	return cmp.Or(strings.Join(done, "\n"), "helm-diff2 is not installed under the name diff."), nil
}
