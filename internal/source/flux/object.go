package flux

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

const (
	kindKustomization     = "Kustomization"
	kindHelmRelease       = "HelmRelease"
	kindHelmRepository    = "HelmRepository"
	kindHelmChart         = "HelmChart"
	kindGitRepository     = "GitRepository"
	kindOCIRepository     = "OCIRepository"
	kindBucket            = "Bucket"
	kindExternalArtifact  = "ExternalArtifact"
	kindArtifactGenerator = "ArtifactGenerator"
	kindResourceSet       = "ResourceSet"
	kindInputProvider     = "ResourceSetInputProvider"
	kindFluxInstance      = "FluxInstance"
	kindConfigMap         = "ConfigMap"
	kindSecret            = "Secret"
)

// apiVersionOf returns that of a kind which Flux reads, and nothing for any other.
func apiVersionOf(kind string) string {
	switch kind {
	case kindKustomization:
		return "kustomize.toolkit.fluxcd.io/v1"
	case kindHelmRelease:
		return "helm.toolkit.fluxcd.io/v2"
	case kindHelmRepository, kindHelmChart, kindGitRepository, kindOCIRepository, kindBucket, kindExternalArtifact:
		return "source.toolkit.fluxcd.io/v1"
	case kindArtifactGenerator:
		return "source.extensions.fluxcd.io/v1beta1"
	case kindResourceSet, kindInputProvider, kindFluxInstance:
		return "fluxcd.controlplane.io/v1"
	case kindConfigMap, kindSecret:
		return "v1"
	}
	return ""
}

// key names an object. Its cluster is empty for the one whose folder is read.
type key struct{ cluster, kind, namespace, name string }

func (k key) String() string { return k.kind + " " + k.namespace + "/" + k.name }

// object is one that a Kustomization applies, or that the cluster holds.
type object struct {
	key
	fields  map[string]any
	encoded []byte
	// digest stands for its fields, and for what they hide.
	digest string
	// parent applies it. It is nil for the top, and for what is read from the cluster.
	parent *kustomization
	taint
	// err says that a variable could not be substituted.
	err error
	// isLive says that it was read from the cluster, and isOfInstance that it stands for what the Flux Operator makes of a
	// FluxInstance. lacksData is for a copy whose original is not known.
	isLive, isOfInstance, lacksData bool
}

func newObject(cluster string, fields map[string]any, t taint) *object {
	o := &object{key: keyOf(cluster, fields), fields: fields, taint: t}
	o.encoded, _ = json.Marshal(fields) // They were decoded from JSON.
	o.digest = digestOf(string(o.encoded), t.ciphertext, t.unchecked)
	return o
}

func keyOf(cluster string, fields map[string]any) key {
	text := func(path ...string) string { return fieldpath.Get[string](fields, path...) }
	return key{cluster: cluster, kind: text("kind"), namespace: text("metadata", "namespace"), name: text("metadata", "name")}
}

// isRead tells the kinds that Flux reads from others of the same name.
func (o *object) isRead() bool {
	return o.group() != "" && o.group() == groupOf(apiVersionOf(o.kind))
}

// checkKind finds a misspelt kind, with which all that the object deploys would seem to have left.
func (o *object) checkKind() error {
	for _, kind := range []string{kindKustomization, kindHelmRelease} {
		if o.group() == groupOf(apiVersionOf(kind)) && o.kind != kind {
			return fmt.Errorf("the API server will refuse %s, as %s has only the kind %s", o.key, o.group(), kind)
		}
	}
	return nil
}

func (o *object) group() string { return groupOf(fieldpath.Get[string](o.fields, "apiVersion")) }

// groupOf returns v1 for the core group.
func groupOf(apiVersion string) string {
	group, _, _ := strings.Cut(apiVersion, "/")
	return group
}

func (o *object) isDeployer() bool {
	return o.kind == kindKustomization || o.kind == kindHelmRelease || o.kind == kindResourceSet
}

// identity leaves out the version of the API, so that a move to a newer one is no other object.
func (k key) identity() plan.Object {
	return plan.Object{APIVersion: apiVersionOf(k.kind), Kind: k.kind, Namespace: k.namespace, Name: k.name}
}

func (o *object) labels() map[string]string {
	labels := map[string]string{}
	for name, value := range fieldpath.Get[map[string]any](o.fields, "metadata", "labels") {
		labels[name] = fmt.Sprint(value)
	}
	return labels
}

func (o *object) asManifest() *manifest.Object {
	return headOf(fieldpath.Get[string](o.fields, "apiVersion"), o.key).With(o.fields, "")
}

// specOf decodes what it can, and says what it cannot.
func specOf[Spec any](o *object) (Spec, error) {
	var whole struct{ Spec Spec }
	err := json.Unmarshal(o.encoded, &whole)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		found, _, _ := strings.Cut(wrong.Value, " ")
		// The path has the names of the fields here, and of the structs that they embed.
		field := wrong.Field[strings.LastIndex(wrong.Field, ".")+1:]
		field = strings.ToLower(field[:min(1, len(field))]) + field[min(1, len(field)):]
		cure := "correct it"
		if wrong.Type.Kind() == reflect.String {
			cure = "put it in quotes"
		}
		err = fmt.Errorf("the API server will refuse %s for the %s in %s; %s", o.key, found, field, cure)
	}
	return whole.Spec, errors.Join(o.err, err)
}

// taint is what passes from an object to all that is made with it.
type taint struct {
	secrets   []string
	unchecked []gitops.Unchecked
	// ciphertext has digests of encrypted values, which still tell of a change where the cluster's values stand in.
	ciphertext      []string
	hasPlaceholders bool
}

func (t *taint) add(other taint) {
	t.secrets, t.unchecked, t.ciphertext = union(t.secrets, other.secrets), union(t.unchecked, other.unchecked), union(t.ciphertext, other.ciphertext)
	t.hasPlaceholders = t.hasPlaceholders || other.hasPlaceholders
}

func (t *taint) uncheck(fix, format string, arguments ...any) {
	t.add(taint{unchecked: []gitops.Unchecked{{Message: fmt.Sprintf(format, arguments...), Fix: fix}}})
}

// guess is uncheck for values that are made up, or left out.
func (t *taint) guess(fix, format string, arguments ...any) {
	t.hasPlaceholders = true
	t.uncheck(fix, format, arguments...)
}

func union[Item comparable](items, more []Item) []Item {
	for _, item := range more {
		if !slices.Contains(items, item) {
			items = append(slices.Clip(items), item)
		}
	}
	return items
}

func digestOf(parts ...any) string {
	digest := sha256.New()
	for _, part := range parts {
		if text, isText := part.(string); isText {
			fmt.Fprint(digest, len(text), ":", text)
		} else {
			fmt.Fprintf(digest, "%#v;", part)
		}
	}
	return hex.EncodeToString(digest.Sum(nil))
}

// encoded takes what was decoded from JSON.
func encoded(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}
