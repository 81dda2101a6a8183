package check

import (
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// fix joins commands and advice into text that can be pasted into a shell.
func fix(lines ...string) string { return strings.Join(lines, "\n") }

// advice is a shell comment, whatever the text holds.
func advice(text string) string { return "# " + strings.Join(strings.Fields(text), " ") }

func (in *Input) kubectl(namespace string, words ...string) string {
	command := []string{"kubectl"}
	if in.KubeContext != "" {
		command = append(command, "--context", in.KubeContext)
	}
	if namespace != "" {
		command = append(command, "-n", namespace)
	}
	return shellescape.QuoteCommand(append(command, words...))
}

// kubectlOn returns a command about the outcome's object.
func (in *Input) kubectlOn(o *simulate.Outcome, verb string, words ...string) string {
	return in.kubectl(o.Object().Namespace, append([]string{verb, kubectlName(o.Object())}, words...)...)
}

// kubectlName is RESOURCE/NAME in one word, so that no name can pass for a flag.
func kubectlName(object *manifest.Object) string {
	resource := strings.TrimSuffix(strings.ToLower(object.Kind)+"."+object.Group(), ".")
	return strings.TrimLeft(resource, "-") + "/" + object.Name
}

func (in *Input) helm(words ...string) string {
	command := append(append([]string{"helm"}, words...), "-n", in.Release.Namespace)
	if in.KubeContext != "" {
		command = append(command, "--kube-context", in.KubeContext)
	}
	return shellescape.QuoteCommand(command)
}
