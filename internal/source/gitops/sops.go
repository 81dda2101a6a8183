package gitops

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

const (
	encryptedPrefix = "ENC[AES256_GCM,"
	// SOPSPrefix starts each placeholder. The rest is a digest of the ciphertext, so that it changes with that.
	SOPSPrefix = "sops-"
)

// IsSOPSPlaceholder reports whether a value stands for an encrypted one.
func IsSOPSPlaceholder(value string) bool {
	const digits = 12
	return strings.HasPrefix(value, SOPSPrefix) && len(value) == len(SOPSPrefix)+digits
}

// SOPS puts placeholders for the values that it has encrypted. No key is used. The zero value has met none.
type SOPS struct {
	// Met has the placeholder of each encrypted value, and Revealed the texts that were taken from a cluster instead.
	Met, Revealed []string
}

// Text takes a value that may be encrypted, or may be a whole encrypted file.
func (s *SOPS) Text(text string) string {
	if !strings.Contains(text, encryptedPrefix) {
		return text
	}
	var document map[string]any
	err := yaml.Unmarshal([]byte(text), &document)
	// A file that is no YAML or JSON is encrypted as one value, under the key data.
	_, isBinary := document["data"].(string)
	if err != nil || document["sops"] == nil || (isBinary && len(document) == 2) {
		return s.placeholder(text)
	}
	plain, _ := yaml.Marshal(s.Tree(document, nil)) // It was decoded from YAML.
	return "# " + s.placeholder(text) + "\n" + string(plain)
}

// Tree returns a copy of decoded YAML without SOPS's own key. live is the same as a cluster has it, or nil. An encrypted
// number or boolean that it lacks is left out, as text in its place would be refused.
func (s *SOPS) Tree(value, live any) any {
	switch value := value.(type) {
	case map[string]any:
		result := map[string]any{}
		for name, item := range value {
			if name == "sops" && isSOPSMetadata(item) {
				continue
			}
			if plain := s.Tree(item, fieldpath.Get[any](live, name)); plain != nil || item == nil {
				result[name] = plain
			}
		}
		return result
	case []any:
		result, twins := make([]any, len(value)), make([]any, len(value))
		copy(twins, fieldpath.Get[[]any](live))
		for i, item := range value {
			result[i] = s.Tree(item, twins[i])
		}
		return result
	case string:
		return s.leaf(value, live)
	}
	return value
}

func isSOPSMetadata(value any) bool {
	return fieldpath.Get[any](value, "mac") != nil || fieldpath.Get[any](value, "lastmodified") != nil
}

func (s *SOPS) leaf(value string, live any) any {
	if !strings.HasPrefix(value, encryptedPrefix) {
		return value
	}
	placeholder := s.placeholder(value)
	if text, isText := live.(string); isText {
		s.Revealed = append(s.Revealed, text)
	}
	isTyped := strings.HasSuffix(value, "type:int]") || strings.HasSuffix(value, "type:float]") || strings.HasSuffix(value, "type:bool]")
	if live != nil || isTyped {
		return live
	}
	return placeholder
}

func (s *SOPS) placeholder(ciphertext string) string {
	placeholder := fmt.Sprintf("%s%.6x", SOPSPrefix, sha256.Sum256([]byte(ciphertext)))
	s.Met = append(s.Met, placeholder)
	return placeholder
}
