package argocd

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
)

// functions are those of an ApplicationSet's Go templates. None reads the environment or the network.
func functions() template.FuncMap {
	all := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(all, name)
	}
	for _, name := range []string{"until", "untilStep", "seq", "repeat"} {
		all[name] = helm.Intercepted(all[name], withSmallCounts)
	}
	all["normalize"], all["slugify"] = normalized, slugified
	all["toYaml"] = func(value any) (string, error) {
		data, err := yaml.Marshal(value)
		return strings.TrimSuffix(string(data), "\n"), err
	}
	all["fromYaml"] = func(text string) (map[string]any, error) {
		table := map[string]any{}
		err := yaml.Unmarshal([]byte(text), &table)
		return table, err
	}
	all["fromYamlArray"] = func(text string) ([]any, error) {
		list := []any{}
		err := yaml.Unmarshal([]byte(text), &list)
		return list, err
	}
	return all
}

// withSmallCounts keeps a number from filling the memory. The template's engine makes an error of the panic.
func withSmallCounts(arguments []reflect.Value, call func() []reflect.Value) []reflect.Value {
	for _, argument := range arguments {
		counts, _ := argument.Interface().([]int)
		if argument.CanInt() {
			counts = []int{int(argument.Int())}
		}
		for _, count := range counts {
			if max(count, -count) > maxTextBytes {
				panic(fmt.Errorf("%d is past the limit of %d", count, maxTextBytes))
			}
		}
	}
	return call()
}

// normalized makes a name of Kubernetes of a text.
func normalized(text string) string {
	const longest = 253
	name := strings.Map(func(r rune) rune {
		if strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789.", r) {
			return r
		}
		return '-'
	}, strings.ToLower(text))
	return strings.Trim(name[:min(len(name), longest)], "-.")
}

// slugified takes [LENGTH [WHOLE_WORDS]] TEXT.
func slugified(arguments ...any) (string, error) {
	length, wholeWords, text := 50, true, ""
	for i, argument := range arguments {
		fits := true
		switch i {
		case len(arguments) - 1:
			text, fits = argument.(string)
		case 0:
			length, fits = argument.(int)
		case 1:
			wholeWords, fits = argument.(bool)
		}
		if !fits {
			return "", errors.New("it takes a length, true or false, and a text")
		}
	}
	slug := strings.Join(strings.FieldsFunc(normalized(text), func(r rune) bool { return r == '-' || r == '.' }), "-")
	if length <= 0 || len(slug) <= length {
		return slug, nil
	}
	if end := strings.LastIndex(slug[:length+1], "-"); wholeWords && end > 0 {
		length = end
	}
	return strings.Trim(slug[:length], "-"), nil
}
