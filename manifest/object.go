// Package manifest turns a stream of YAML, as Helm renders it, into objects with an identity.
package manifest

import (
	"cmp"
	"strings"
)

// ID is what makes two objects the same object. The API version is no part of it.
type ID struct {
	Group, Kind, Namespace, Name string
	// Hook tells a hook from an ordinary object: Helm deletes an object that becomes a hook.
	Hook bool
}

// Object is one Kubernetes object.
type Object struct {
	APIVersion string
	Kind       string
	// Namespace is where the object lives: empty if it is cluster-scoped, and the default one if it names none.
	Namespace string
	Name      string
	// Source is the template that made the object, from Helm's "# Source:" comment.
	Source string
	// Hook is nil for an ordinary object.
	Hook *Hook
	// Text is the object's YAML, as it was written. It ends in white space only if that is part of a value.
	Text string

	content *content
	// list is the document that holds the object, if that is a list.
	list *Object
}

func newObject(c *content) *Object {
	object := &Object{content: c}
	object.APIVersion, _ = c.head["apiVersion"].(string)
	object.Kind, _ = c.head["kind"].(string)
	object.Namespace, _ = object.Metadata()["namespace"].(string)
	object.Name, _ = object.Metadata()["name"].(string)
	return object
}

// Group returns the API group; that of core objects is empty.
func (o *Object) Group() string {
	group, _, versioned := strings.Cut(o.APIVersion, "/")
	if !versioned {
		return ""
	}
	return group
}

// Document returns the list that the object is an item of, or else the object itself.
func (o *Object) Document() *Object { return cmp.Or(o.list, o) }

// ID returns the object's identity.
func (o *Object) ID() ID {
	return ID{Group: o.Group(), Kind: o.Kind, Namespace: o.Namespace, Name: o.Name, Hook: o.Hook != nil}
}

// Fields returns the object as decoded JSON. The map is shared: copy it before changing it.
// Where Err is not nil, it has only apiVersion, kind and metadata.
func (o *Object) Fields() map[string]any {
	fields, _ := o.content.fields()
	return fields
}

// Err decodes the whole document, and says why that fails. It can only fail for a stream that was
// parsed with Options.Valid and is not valid.
func (o *Object) Err() error {
	_, err := o.content.fields()
	return err
}

// Annotation returns the value of an annotation, and whether the object has it.
func (o *Object) Annotation(key string) (string, bool) {
	annotations, _ := o.Metadata()["annotations"].(map[string]any)
	value, found := annotations[key]
	text, _ := value.(string)
	return text, found
}

// Metadata returns the object's metadata as it was written. The map is shared.
func (o *Object) Metadata() map[string]any {
	metadata, _ := o.content.head["metadata"].(map[string]any)
	return metadata
}

// With returns an object of the same identity that has other fields and another text.
func (o *Object) With(fields map[string]any, text string) *Object {
	other := *o
	other.content, other.Text = &content{head: fields}, text
	return &other
}
