package check

import (
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/helm-diff2/helm-diff2/internal/secrets"
)

// fix joins commands and advice into text that can be pasted into a shell.
func fix(lines ...string) string { return strings.Join(lines, "\n") }

// advice is a shell comment, whatever the text holds.
func advice(text string) string { return "# " + strings.Join(strings.Fields(text), " ") }

func (f *Facts) kubectl(namespace string, words ...string) string {
	command := []string{"kubectl"}
	if f.KubeContext != "" {
		command = append(command, "--context", f.KubeContext)
	}
	if namespace != "" {
		command = append(command, "-n", namespace)
	}
	return shellescape.QuoteCommand(append(command, words...))
}

// kubectlOn returns a command about the step's object. RESOURCE/NAME is one word, so that no name
// can pass for a flag.
func (f *Facts) kubectlOn(step *Step, verb string, words ...string) string {
	object := step.Object()
	resource := strings.TrimSuffix(strings.ToLower(object.Kind)+"."+object.Group(), ".")
	return f.kubectl(object.Namespace, append([]string{verb, strings.TrimLeft(resource, "-") + "/" + object.Name}, words...)...)
}

func (f *Facts) helm(words ...string) string {
	command := append(append([]string{"helm"}, words...), "-n", f.Release.Namespace)
	if f.KubeContext != "" {
		command = append(command, "--kube-context", f.KubeContext)
	}
	return shellescape.QuoteCommand(command)
}

// applyCRDs returns the command that brings the cluster's CRDs up to the chart's crds/.
func (f *Facts) applyCRDs() string {
	command := []string{"helm", "show", "crds", f.Source.Chart}
	if version := f.Source.Constraint(); version != "" {
		command = append(command, "--version", version)
	}
	if f.Source.Repo != "" {
		command = append(command, "--repo", f.Source.Repo)
	}
	return secrets.WithoutURLPasswords(shellescape.QuoteCommand(command)) + " | " + f.kubectl("", "apply", "--server-side", "--force-conflicts", "-f", "-")
}
