package flux

import (
	"context"
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strings"

	byflux "github.com/helm-diff2/helm-diff2/internal/deploy/flux"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// ciphertextOf returns the placeholders of all that SOPS has encrypted in an object, sorted.
func ciphertextOf(fields map[string]any) []string {
	// A generator takes encrypted files into these two.
	mayBeEncrypted := fields["sops"] != nil || fields["kind"] == kindSecret || fields["kind"] == kindConfigMap
	if !mayBeEncrypted || (byflux.Kustomization{}).HasMark(fields, "decrypt", "disabled") {
		return nil
	}
	_, sops := replaceEncrypted(fields, nil, nil)
	return slices.Sorted(slices.Values(sops.Met))
}

// placeholdersIn returns those that stand for encrypted values in a text.
func placeholdersIn(text string) []string {
	if !strings.Contains(text, gitops.SOPSPrefix) {
		return nil
	}
	return regexp.MustCompile(gitops.SOPSPrefix+`[0-9a-f]{12}\b`).FindAllString(text, -1)
}

// decrypted returns an object with the cluster's values, or else placeholders, for what SOPS has encrypted.
func (v *view) decrypted(ctx context.Context, k *kustomization, fields map[string]any, t *taint) (map[string]any, error) {
	ciphertext := ciphertextOf(fields)
	if len(ciphertext) == 0 {
		return fields, nil
	}
	id := keyOf(k.spec.KubeConfig.cluster(k.key), fields)
	t.add(taint{ciphertext: []string{digestOf(ciphertext)}})
	if k.spec.Decryption.Provider == "" {
		t.uncheck("Set spec.decryption.provider to sops.", "%s is encrypted with SOPS, and %s does not decrypt, so Flux cannot apply it as it is planned.", id, k.key)
	}
	var live map[string]any
	var err error
	if v.hasCluster(id) {
		live, err = v.Live.Get(ctx, fieldpath.Get[string](fields, "apiVersion"), id.kind, id.namespace, id.name)
	}
	if live == nil {
		t.guess("Plan against a cluster that has it, to have them read from there.",
			"%s is encrypted with SOPS, so placeholders that start with %s stand for its values.", id, gitops.SOPSPrefix)
		result, _ := replaceEncrypted(fields, nil, nil)
		if apierrors.IsForbidden(err) {
			err = nil
		}
		return result, err
	}
	applied := v.appliedBy(ctx, k)
	switch {
	case applied.unknown != "":
		t.guess("Plan with --base to see whether its ciphertext changes.",
			"%s is encrypted with SOPS, so the values that the cluster has now stand for its own. A change of them would not show, as %s.", id, applied.unknown)
	case applied.lacksAny(ciphertext):
		t.guess("", "The ciphertext of %s has changed since the commit %.12s, which Flux has applied. Placeholders that start with %s stand for the new values.",
			id, applied.commit, gitops.SOPSPrefix)
	}
	result, sops := replaceEncrypted(fields, live, applied.lacksAny)
	t.add(taint{secrets: sops.Revealed})
	return result, nil
}

// replaceEncrypted takes each value from the live object, if there is one and the ciphertext is not new.
func replaceEncrypted(fields, live map[string]any, isNew func(placeholders []string) bool) (map[string]any, gitops.SOPS) {
	var sops gitops.SOPS
	rest := maps.Clone(fields)
	delete(rest, "sops")
	if fields["kind"] != kindSecret {
		result, _ := sops.Tree(rest, nil).(map[string]any)
		if len(sops.Met) == 0 {
			return result, sops
		}
		if live != nil && !isNew(sops.Met) {
			result, _ = sops.Tree(rest, live).(map[string]any)
			return result, sops
		}
		// What is left out of it, such as a number, must still show as a change.
		digest := gitops.SOPSPrefix + digestOf(slices.Sorted(slices.Values(sops.Met)))[:12]
		return withMetadata(result, commonMetadata{Annotations: map[string]string{"helm-diff2/ciphertext": digest}}), sops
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
		// The line ends of an encrypted file do not outlast its decryption.
		before := len(sops.Met)
		if plain := sops.Text(strings.ReplaceAll(value, "\r\n", "\n")); len(sops.Met) > before {
			value = plain
			if inCluster, found := liveValues[name]; found && !isNew(sops.Met[before:]) {
				value = inCluster
			}
		}
		data[name] = base64.StdEncoding.EncodeToString([]byte(value))
	}
	result["data"] = data
	return result, sops
}
