package manifest

import (
	"maps"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v2"

	"github.com/helm-diff2/helm-diff2/internal/memo"
)

// heads decodes the apiVersion, kind and metadata of documents. Most share the first two with others.
type heads struct {
	types memo.Map[string, map[string]any]
}

// of returns nil where only the whole document can tell.
func (h *heads) of(text string) map[string]any {
	typeLines, metadataLines := cutHead(text)
	// A part that does not decode alone is nil.
	named, _ := h.types.Get(typeLines, func() (map[string]any, error) { return decode(typeLines) })
	head := decodeMetadata(metadataLines)
	if len(named) != 2 || len(head) != 1 {
		return nil
	}
	maps.Copy(head, named)
	return head
}

// decodeMetadata is decode for maps of strings, which the way through JSON would leave as they are.
func decodeMetadata(text string) map[string]any {
	var written map[any]any
	if yaml.Unmarshal([]byte(text+"\n"), &written) == nil {
		if fields := onlyStrings(written); fields != nil {
			return fields
		}
	}
	fields, _ := decode(text)
	return fields
}

// onlyStrings returns nil if there is anything but strings, and maps of them.
func onlyStrings(written map[any]any) map[string]any {
	fields := make(map[string]any, len(written))
	for key, value := range written {
		name, named := key.(string)
		text, plain := value.(string)
		if inner, isMap := value.(map[any]any); isMap {
			converted := onlyStrings(inner)
			value, plain = converted, converted != nil
		}
		if !named || !plain || !utf8.ValidString(name+text) {
			return nil
		}
		fields[name] = value
	}
	return fields
}

// cutHead cuts apiVersion and kind, and metadata, out of a document in block style.
// It returns nothing where the layout leaves a doubt, and for a list.
func cutHead(text string) (typeLines, metadataLines string) {
	var types, metadata strings.Builder
	var part *strings.Builder
	parts := map[string]*strings.Builder{"apiVersion": &types, "kind": &types, "metadata": &metadata}
	seen := map[string]bool{}
	for line := range strings.Lines(text) {
		if !strings.ContainsRune(" #-\r\n", rune(line[0])) {
			key, _, isKey := strings.Cut(line, ":")
			if !isKey || seen[key] || key == "items" || strings.ContainsAny(key, ` "'{<`) {
				return "", ""
			}
			seen[key], part = true, parts[key]
		}
		if part != nil {
			part.WriteString(line)
		}
	}
	return types.String(), metadata.String()
}
