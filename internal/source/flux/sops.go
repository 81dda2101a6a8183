package flux

import (
	"context"
	"encoding/base64"
	"maps"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/secrets"
)

const (
	encryptedPrefix   = "ENC[AES256_GCM,"
	placeholderPrefix = "sops-"
	placeholderDigits = 12
)

// placeholder stands for an encrypted value, and changes with it.
func placeholder(ciphertext string) string {
	return placeholderPrefix + digestOf(ciphertext)[:placeholderDigits]
}

func isPlaceholder(value string) bool {
	return strings.HasPrefix(value, placeholderPrefix) && len(value) == len(placeholderPrefix)+placeholderDigits
}

// decrypted returns an object with the cluster's values, or else placeholders, for what SOPS has encrypted. No key is used.
func (v *view) decrypted(ctx context.Context, k *kustomization, fields map[string]any, t *taint) map[string]any {
	id := keyOf(k.spec.KubeConfig.cluster(k.key), fields)
	_, isWhole := fields["sops"]
	if !isWhole && id.kind != kindSecret && id.kind != kindConfigMap {
		return fields
	}
	if fieldpath.Get[string](fields, "metadata", "annotations", markPrefix+"decrypt") == "Disabled" {
		return fields
	}
	var d decryption
	var result map[string]any
	if id.kind == kindSecret {
		result = d.secret(fields)
	} else {
		result, _ = d.tree(fields, nil).(map[string]any)
	}
	if len(d.ciphertext) == 0 {
		return fields
	}
	t.add(taint{ciphertext: []string{digestOf(d.ciphertext)}})
	if k.spec.Decryption.Provider == "" {
		t.uncheck("Set spec.decryption.provider to sops.", "%s is encrypted with SOPS, and %s does not decrypt, so Flux cannot apply it as it is planned.", id, k.key)
	}
	live, err := v.liveTwin(ctx, id, fields)
	if live == nil || err != nil {
		t.guess(fixWithCluster, "%s is encrypted with SOPS, so placeholders that start with %s stand for its values.", id, placeholderPrefix)
		return result
	}
	t.guess("Plan with --base to see whether its ciphertext changes.", "%s is encrypted with SOPS, so the values that the cluster has now stand for its own.", id)
	if id.kind == kindSecret {
		d.live = valuesOf(live)
		return d.secret(fields)
	}
	result, _ = d.tree(fields, live).(map[string]any)
	t.add(taint{secrets: d.revealed})
	return result
}

func (v *view) liveTwin(ctx context.Context, id key, fields map[string]any) (map[string]any, error) {
	if !v.hasCluster(id) {
		return nil, nil
	}
	return v.Live.Get(ctx, fieldpath.Get[string](fields, "apiVersion"), id.kind, id.namespace, id.name)
}

// decryption replaces the encrypted values of one object.
type decryption struct {
	ciphertext map[string]bool
	// live has the values of a Secret in the cluster, and revealed those that were taken from any other object there.
	live     map[string]string
	revealed []string
}

func (d *decryption) secret(fields map[string]any) map[string]any {
	rest := maps.Clone(fields)
	delete(rest, "data")
	delete(rest, "stringData")
	result, _ := d.tree(rest, nil).(map[string]any)
	encoded := map[string]any{}
	for name, value := range secrets.Values(fields) {
		// A generator makes these of the last lines of an encrypted env file.
		if strings.HasPrefix(name, "sops_") {
			continue
		}
		plain := d.file(value)
		if live, inCluster := d.live[name]; inCluster && plain != value {
			plain = live
		}
		encoded[name] = base64.StdEncoding.EncodeToString([]byte(plain))
	}
	result["data"] = encoded
	return result
}

// file takes a value that is encrypted, or that is a whole encrypted file.
func (d *decryption) file(text string) string {
	if !strings.Contains(text, encryptedPrefix) {
		return text
	}
	var document map[string]any
	if yaml.Unmarshal([]byte(text), &document) != nil || document["sops"] == nil {
		return d.hide(text)
	}
	plain, _ := yaml.Marshal(d.tree(document, nil)) // It was decoded from YAML.
	return string(plain)
}

func (d *decryption) hide(ciphertext string) string {
	if d.ciphertext == nil {
		d.ciphertext = map[string]bool{}
	}
	d.ciphertext[ciphertext] = true
	return placeholder(ciphertext)
}

// tree returns a copy of decoded YAML. live is the same place of the cluster's object, or nil.
func (d *decryption) tree(value, live any) any {
	switch value := value.(type) {
	case map[string]any:
		result := map[string]any{}
		for name, item := range value {
			if name == "sops" && fieldpath.Get[string](item, "mac") != "" {
				continue
			}
			if plain := d.tree(item, fieldpath.Get[any](live, name)); plain != nil || item == nil {
				result[name] = plain
			}
		}
		return result
	case []any:
		result, twins := make([]any, len(value)), make([]any, len(value))
		copy(twins, fieldpath.Get[[]any](live))
		for i, item := range value {
			result[i] = d.tree(item, twins[i])
		}
		return result
	case string:
		return d.leaf(value, live)
	}
	return value
}

func (d *decryption) leaf(value string, live any) any {
	if !strings.HasPrefix(value, encryptedPrefix) {
		return value
	}
	hidden := d.hide(value)
	if text, isText := live.(string); isText {
		d.revealed = append(d.revealed, text)
	}
	// Text in the place of a number or a boolean would be refused.
	isTyped := strings.HasSuffix(value, "type:int]") || strings.HasSuffix(value, "type:float]") || strings.HasSuffix(value, "type:bool]")
	if live != nil || isTyped {
		return live
	}
	return hidden
}
