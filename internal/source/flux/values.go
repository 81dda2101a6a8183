package flux

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// values merges valuesFrom in order, and spec.values over them.
func (v *view) values(ctx context.Context, holder key, spec releaseSpec) (map[string]any, error) {
	result := map[string]any{}
	for _, ref := range spec.ValuesFrom {
		d, err := v.data(ctx, holder, ref)
		if err != nil {
			return nil, err
		}
		name := cmp.Or(ref.ValuesKey, "values.yaml")
		text, found := d.values[name]
		v.add(d.taint)
		switch {
		case d.unknown != nil && ref.TargetPath != "" && !ref.Optional:
			text = "unknown-" + strings.ToLower(strings.NewReplacer("_", "-", ".", "-").Replace(name))
			v.guess(d.unknown.Fix, "%s, so %s has the placeholder %s.", d.unknown.Message, ref.TargetPath, text)
		case d.unknown != nil:
			v.guess(d.unknown.Fix, "%s, so the chart is rendered without its values.", d.unknown.Message)
			continue
		case !found && ref.Optional:
			continue
		case !found:
			return nil, fmt.Errorf("%s has no key %s; add it, correct valuesKey, or set optional: true", d.key, name)
		}
		v.unread = append(v.unread, placeholdersIn(text)...)
		isSecret := d.kind == kindSecret && d.unknown == nil
		if ref.TargetPath != "" {
			if isSecret {
				v.addSecrets([]any{text, strings.Trim(text, `'"`)})
			}
			// This shares maps with spec.values, as in Flux. So the path wins over them, unless an earlier reference has its first key.
			result = fieldpath.Merged(result, spec.Values)
			if setPath(result, ref, text) != nil {
				return nil, fmt.Errorf("the key %s of %s cannot be set at %s, as it is parsed like --set; if it holds commas or brackets, set literal: true", name, d.key, ref.TargetPath)
			}
			continue
		}
		if text, err = v.readable(ctx, d.key, name, text); err != nil {
			return nil, err
		}
		var values map[string]any
		if yaml.Unmarshal([]byte(text), &values) != nil {
			return nil, fmt.Errorf("the key %s of %s is no map in YAML; correct it, or give it a targetPath", name, d.key)
		}
		if isSecret {
			v.addSecrets(values)
		}
		result = fieldpath.Merged(result, values)
	}
	return fieldpath.Merged(result, spec.Values), nil
}

// readable returns, for a values file that is encrypted, the one that the cluster has. Placeholders would show each value as changed.
func (v *view) readable(ctx context.Context, holder key, name, text string) (string, error) {
	isWhole := gitops.IsSOPSPlaceholder(text)
	if !isWhole && !strings.HasPrefix(text, "# "+gitops.SOPSPrefix) {
		return text, nil
	}
	live, err := v.inCluster(ctx, holder)
	if err != nil && !apierrors.IsForbidden(err) {
		return "", err
	}
	if live != nil {
		if old, found := valuesOf(live.fields)[name]; found {
			v.guess("", "The key %s of %s has new ciphertext, so the release changes in ways that are not shown. The chart is rendered with the old values.", name, holder)
			return old, nil
		}
	}
	if !isWhole {
		return text, nil
	}
	v.guess("Encrypt the values one by one, in a file of a secretGenerator, to have placeholders for them.",
		"The key %s of %s is encrypted as a whole, so the chart is rendered without it. New ciphertext counts as a change of the release.", name, holder)
	return "", nil
}

func setPath(values map[string]any, ref dataReference, text string) error {
	isQuoted := func(quote string) bool { return strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) }
	asString := ref.Literal || isQuoted(`"`) || isQuoted(`'`)
	if ref.Literal {
		text = strings.NewReplacer(`\`, `\\`, `,`, `\,`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`).Replace(text)
	} else if asString {
		text = strings.Trim(text, `'"`)
	}
	return v4.SetValue(values, ref.TargetPath+"="+text, asString)
}

func (t *taint) addSecrets(value any) {
	switch value := value.(type) {
	case map[string]any:
		t.addSecrets(slices.Collect(maps.Values(value)))
	case []any:
		for _, item := range value {
			t.addSecrets(item)
		}
	case float64:
		t.addSecrets(strconv.FormatFloat(value, 'f', -1, 64))
	case string:
		if !gitops.IsSOPSPlaceholder(value) {
			t.add(taint{secrets: []string{value}})
		}
	}
}

func mergedDocuments(stream []byte) (result map[string]any, _ error) {
	for reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(stream))); ; {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return result, nil
		}
		var values map[string]any
		if err = cmp.Or(err, yaml.Unmarshal(document, &values)); err != nil {
			return nil, err
		}
		result = fieldpath.Merged(result, values)
	}
}
