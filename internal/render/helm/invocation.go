package helm

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Invocation is the Helm process that would deploy a release, as its getters and post-renderer would find it.
type Invocation struct {
	// Binary is the calling Helm, if any.
	Binary string
	Major  uint64
	// Dir is the absolute path of its working folder, or empty for that of this program.
	Dir      string
	Settings Settings
	// Variables are the release's global flags as NAME=VALUE, in the form in which Helm hands them to a getter.
	Variables []string
}

// path returns where a file is for this Helm.
func (in Invocation) path(name string) string {
	if in.Dir == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(in.Dir, name)
}

// program is what the SDKs pass on as HELM_BIN.
func (in Invocation) program() string {
	if strings.ContainsAny(in.Binary, `/\`) {
		return in.fromHere(in.Binary)
	}
	return cmp.Or(in.Binary, "helm")
}

// environment returns the variables of this program, less those that say that it is a plugin.
func (in Invocation) environment(more []string) []string {
	paths := []string{
		"KUBECONFIG", "HELM_KUBECAFILE", "HELM_PLUGINS", "HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME",
		"HELM_REGISTRY_CONFIG", "HELM_REPOSITORY_CONFIG", "HELM_REPOSITORY_CACHE", "HELM_CONTENT_CACHE",
	}
	var variables []string
	for _, variable := range slices.Concat(os.Environ(), more) {
		switch name, value, _ := strings.Cut(variable, "="); {
		case name == "HELM_PLUGIN_NAME", name == "HELM_PLUGIN_DIR":
		case slices.Contains(paths, name):
			list := filepath.SplitList(value)
			for i, path := range list {
				list[i] = in.fromHere(path)
			}
			variables = append(variables, name+"="+strings.Join(list, string(filepath.ListSeparator)))
		default:
			variables = append(variables, variable)
		}
	}
	return variables
}

// fromHere spells a path that counts from this program's folder so that it also holds in Dir.
func (in Invocation) fromHere(path string) string {
	if in.Dir == "" || path == "" {
		return path
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}
