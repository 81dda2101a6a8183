package argocd

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// values returns the flags that Argo CD gives `helm template`.
func (s *sourceOf) values(ctx context.Context, folder location) (values helm.Values, _ error) {
	files, err := s.valueFiles(ctx, folder)
	for i := 0; err == nil && i < len(files); i++ {
		f := files[i]
		if f.isEncrypted() {
			f.path, err = s.withPlaceholders(f)
		}
		if f.parameter == "" {
			values.Files = append(values.Files, f.path)
		} else {
			values.SetFile = append(values.SetFile, f.parameter+"="+escaped(f.path))
		}
	}
	for i, p := range s.Helm.Parameters {
		isRepeated := slices.ContainsFunc(s.Helm.Parameters[i+1:], func(later parameter) bool { return later.Name == p.Name && later.ForceString == p.ForceString })
		switch assignment := p.Name + "=" + escaped(s.expand(ctx, p.Value)); {
		case isRepeated:
		case p.ForceString:
			values.SetString = append(values.SetString, assignment)
		default:
			values.Set = append(values.Set, assignment)
		}
	}
	if s.app.byHand {
		values.Set, values.SetString = s.options.Set, s.options.SetString
	}
	return values, err
}

// escaped keeps the commas of a value from ending it, unless it is a list in braces.
func escaped(value string) string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return strings.NewReplacer(`\,`, `\,`, ",", `\,`).Replace(value)
}

// inline returns valuesObject, or else values, as Helm reads them from a file.
func (o helmOptions) inline(keepsNulls func() bool) (map[string]any, error) {
	text := o.Values
	if object := string(o.ValuesObject); object != "" && object != "null" {
		if text = object; !keepsNulls() {
			text = string(o.withoutNulls())
		}
	}
	values, err := v4.ParseValues(text)
	if err != nil {
		return nil, notAMap("helm.values", err)
	}
	return values, nil
}

// withoutNulls returns valuesObject as a client-side apply sends it.
func (o helmOptions) withoutNulls() []byte {
	var values any
	decoder := json.NewDecoder(bytes.NewReader(o.ValuesObject))
	decoder.UseNumber()
	_ = decoder.Decode(&values) // It was encoded as JSON.
	dropNulls(values)
	return encoded(values)
}

func dropNulls(value any) {
	for _, item := range fieldpath.Get[[]any](value) {
		dropNulls(item)
	}
	maps.DeleteFunc(fieldpath.Get[map[string]any](value), func(_ string, inner any) bool {
		dropNulls(inner)
		return inner == nil
	})
}

func (a *application) hasNullValue() bool {
	return slices.ContainsFunc(a.sources(), func(s source) bool {
		return len(s.Helm.ValuesObject) > 0 && !bytes.Equal(s.Helm.withoutNulls(), s.Helm.ValuesObject)
	})
}

// notAMap keeps only the line of a parser's error, whose own words may quote a value.
func notAMap(name string, err error) error {
	return errors.New(name + " is not a YAML map" + regexp.MustCompile(`: line \d+`).FindString(err.Error()))
}
