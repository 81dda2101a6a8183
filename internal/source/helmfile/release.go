package helmfile

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// release is one release of a state.
type release struct {
	Name          string   `yaml:"name"`
	Namespace     string   `yaml:"namespace"`
	KubeContext   string   `yaml:"kubeContext"`
	Installed     *bool    `yaml:"installed"`
	Condition     string   `yaml:"condition"`
	Needs         []string `yaml:"needs"`
	SuppressDiff  bool     `yaml:"suppressDiff"`
	SuppressLines []string `yaml:"suppressOutputLineRegex"`

	// Labels are what selectors go by.
	Labels map[string]string `yaml:"labels"`
	inputs `yaml:",inline"`
	// all holds every key.
	all map[string]any
}

// UnmarshalYAML keeps the keys that this program does not know too.
func (r *release) UnmarshalYAML(node *yaml.Node) error {
	type known release
	return cmp.Or(node.Decode((*known)(r)), node.Decode(&r.all))
}

func (r release) absent() bool { return r.Installed != nil && !*r.Installed }

// id is the form in which `helmfile build` spells needs.
func (r release) id() string {
	if r.KubeContext != "" {
		return r.KubeContext + "/" + r.Namespace + "/" + r.Name
	}
	return strings.TrimPrefix(r.Namespace+"/"+r.Name, "/")
}

// context returns the kubeconfig's context that helmfile passes to a diff, if any.
func (r release) context(s state) string {
	return call{Flags: r.uninstallFlags(s)}.flag("--kube-context")
}

// enabled reports whether helmfile heeds the release at all. A value is on only if it is a true that is no string.
func (r release) enabled(s state) bool {
	if r.Condition == "" || strings.EqualFold(r.Condition, "true") {
		return true
	}
	return fieldpath.Get[bool](s.Values, strings.Split(r.Condition, ".")...)
}

// uninstallFlags are those that helmfile would give to a diff, which it does not run for a release that it deletes.
func (r release) uninstallFlags(s state) []string {
	var flags []string
	if r.Namespace != "" {
		flags = append(flags, "--namespace", r.Namespace)
	}
	if context := cmp.Or(r.KubeContext, s.Environments[s.environment].KubeContext, s.Defaults.KubeContext); context != "" {
		flags = append(flags, "--kube-context", context)
	}
	patterns := r.SuppressLines
	if len(patterns) == 0 {
		patterns = s.Defaults.SuppressLines
	}
	for _, pattern := range patterns {
		flags = append(flags, "--suppress-output-line-regex", pattern)
	}
	return append(flags, strings.Fields(strings.Join(s.Defaults.DiffArgs, " "))...)
}

// suppressFlags stand for suppressDiff, which helmfile carries out itself.
func (r release) suppressFlags() []string {
	if r.SuppressDiff {
		return []string{"--suppress=*"}
	}
	return nil
}
