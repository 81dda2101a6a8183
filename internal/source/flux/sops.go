package flux

import (
	"context"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/secrets"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
)

// decrypted returns an object with the cluster's values, or else placeholders, for what SOPS has encrypted.
func (v *view) decrypted(ctx context.Context, k *kustomization, fields map[string]any, t *taint) map[string]any {
	id := keyOf(k.spec.KubeConfig.cluster(k.key), fields)
	// A generator takes encrypted files into these two.
	mayBeEncrypted := fields["sops"] != nil || id.kind == kindSecret || id.kind == kindConfigMap
	if !mayBeEncrypted || hasMark(fields, "decrypt", "disabled") {
		return fields
	}
	result, sops := replaceEncrypted(fields, nil)
	if len(sops.Met) == 0 {
		return fields
	}
	t.add(taint{ciphertext: []string{digestOf(slices.Sorted(slices.Values(sops.Met)))}})
	if k.spec.Decryption.Provider == "" {
		t.uncheck("Set spec.decryption.provider to sops.", "%s is encrypted with SOPS, and %s does not decrypt, so Flux cannot apply it as it is planned.", id, k.key)
	}
	var live map[string]any
	if v.hasCluster(id) {
		live, _ = v.Live.Get(ctx, fieldpath.Get[string](fields, "apiVersion"), id.kind, id.namespace, id.name) // The note below tells.
	}
	if live == nil {
		t.guess("Plan against a cluster that has it, to have them read from there.",
			"%s is encrypted with SOPS, so placeholders that start with %s stand for its values.", id, gitops.SOPSPrefix)
		return result
	}
	t.guess("Plan with --base to see whether its ciphertext changes.", "%s is encrypted with SOPS, so the values that the cluster has now stand for its own.", id)
	result, sops = replaceEncrypted(fields, live)
	t.add(taint{secrets: sops.Revealed})
	return result
}

func replaceEncrypted(fields, live map[string]any) (map[string]any, gitops.SOPS) {
	var sops gitops.SOPS
	rest := maps.Clone(fields)
	delete(rest, "sops")
	if fields["kind"] != kindSecret {
		result, _ := sops.Tree(rest, live).(map[string]any)
		// What is left out of it, such as a number, must still show as a change.
		if live == nil && len(sops.Met) > 0 {
			digest := gitops.SOPSPrefix + digestOf(slices.Sorted(slices.Values(sops.Met)))[:12]
			result = withMetadata(result, commonMetadata{Annotations: map[string]string{"helm-diff2/ciphertext": digest}})
		}
		return result, sops
	}
	delete(rest, "data")
	delete(rest, "stringData")
	result, _ := sops.Tree(rest, live).(map[string]any)
	data, liveValues := map[string]any{}, secrets.Values(live)
	for name, value := range secrets.Values(fields) {
		// A generator makes these keys of the last lines of an encrypted env file.
		if strings.HasPrefix(name, "sops_") {
			continue
		}
		plain := sops.Text(value)
		if inCluster, found := liveValues[name]; found && plain != value {
			plain = inCluster
		}
		data[name] = base64.StdEncoding.EncodeToString([]byte(plain))
	}
	result["data"] = data
	return result, sops
}
