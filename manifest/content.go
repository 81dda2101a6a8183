package manifest

import (
	"errors"
	"sync"

	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

// Most of a document is never needed to compare its text. Below this size, its head is most of it.
const lazySize = 400

// content is a decoded document. Documents with equal bytes share one.
type content struct {
	// head has at least apiVersion, kind and metadata; it is the whole document if whole is nil.
	head  map[string]any
	whole func() (map[string]any, error)
}

// fields gives the head alone, with the error, for a document whose rest does not decode.
func (c *content) fields() (map[string]any, error) {
	if c.whole == nil {
		return c.head, nil
	}
	whole, err := c.whole()
	if err != nil {
		return c.head, err
	}
	return whole, nil
}

// newContent decodes a document. Of a large one that is known to be valid, it decodes the head now
// and the rest on demand.
func newContent(text string, valid bool) (*content, error) {
	if valid && len(text) > lazySize {
		if head := decodeHead(text); head != nil {
			whole := sync.OnceValues(func() (map[string]any, error) { return decode(text) })
			return &content{head: head, whole: whole}, nil
		}
	}
	fields, err := decode(text)
	return &content{head: fields}, err
}

// decode reads YAML as Kubernetes' clients do. A document of only comments gives nil.
func decode(text string) (map[string]any, error) {
	data, err := yaml.YAMLToJSON([]byte(text + "\n"))
	if err != nil {
		return nil, err
	}
	var value any
	if err := kjson.Unmarshal(data, &value); err != nil {
		return nil, err
	}
	fields, isMap := value.(map[string]any)
	if !isMap && value != nil {
		return nil, errors.New("it is not a map with apiVersion and kind")
	}
	return fields, nil
}
