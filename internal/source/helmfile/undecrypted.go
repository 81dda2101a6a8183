package helmfile

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
)

// A pull request's job need not have the keys of the deploy. Where helm-secrets fails there, or is not installed, the
// recorder answers with placeholders.

// installSecretsPlugin puts the recorder before helm-secrets. helmfile asks for no file unless it finds a plugin of that name,
// and has those of an environment decrypted by the Helm on PATH.
func installSecretsPlugin(recorder string) error {
	dir := filepath.Join(filepath.Dir(recorder), pluginsDir, "secrets")
	manifest := `{name: secrets, version: 4.0.0, platformCommand: [{command: "${HELM_PLUGIN_DIR}/../../` + filepath.Base(recorder) + `", args: [secrets]}]}`
	return cmp.Or(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "plugin.yaml"), []byte(manifest), 0o600))
}

// withPlaceholders returns what stands for a values file of SOPS, if anything can.
func (o *offline) withPlaceholders(stored string) (text string, canStandIn bool) {
	if o == nil {
		return "", false
	}
	// A listing decrypts only the environment's files. No placeholder is a number or a boolean, and one that is left out
	// there may switch a release off.
	if o.Listing && regexp.MustCompile(`,type:(bool|int|float)]`).MatchString(stored) {
		return "", false
	}
	text = (&gitops.SOPS{}).Text(stored)
	// A comment with the placeholder of the whole file heads one whose keys could be read.
	return text, text != stored && strings.HasPrefix(text, "# "+gitops.SOPSPrefix)
}

// ciphertextOf stands for the placeholders in a state's own values, and in the values files among Helm's arguments.
func ciphertextOf(s state, arguments []string) string {
	text := fmt.Sprint(s.Values)
	for i := 1; i < len(arguments); i++ {
		if arguments[i-1] == "--values" {
			data, _ := os.ReadFile(arguments[i]) // The loader tells of a file that it cannot read.
			text += "\n" + string(data)
		}
	}
	placeholders := regexp.MustCompile(`\b`+gitops.SOPSPrefix+`[0-9a-f]{12}\b`).FindAllString(text, -1)
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(placeholders))), " ")
}

func undecrypted() side.Unchecked {
	return side.Unchecked{
		Message: "This job cannot decrypt its secrets, so placeholders that start with " + gitops.SOPSPrefix +
			" stand for their texts, and their numbers and booleans are left out.",
		Fix: "To have them checked, give the job helm-secrets and the key",
	}
}
