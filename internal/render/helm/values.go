package helm

import (
	"fmt"
	"strings"

	"github.com/mitchellh/copystructure"
)

// Values are the flags that give values.
type Values struct {
	Files, Set, SetString, SetFile, SetJSON, SetLiteral []string
}

// SetError says that a --set flag does not parse. Helm's own message quotes the value, which may be a secret.
type SetError struct {
	Flag string
	// Position counts the uses of the flag from 1. Key is empty if the argument shows none.
	Position int
	Key      string
}

func (e *SetError) Error() string {
	which := fmt.Sprintf("%s number %d", e.Flag, e.Position)
	if e.Key != "" {
		which += fmt.Sprintf(" (key %q)", e.Key)
	}
	if e.Flag == "--set-json" {
		return "failed parsing " + which + ": write KEY=JSON"
	}
	return "failed parsing " + which + `: write KEY=VALUE, with a comma in the value as \,`
}

// Merge returns what an SDK makes of the flags.
func (v Values) Merge(sdk SDK, read FileReader) (map[string]any, error) {
	merged, err := sdk.Values(v.withStdinAsPath(), read)
	if err == nil {
		return merged, nil
	}
	for _, flag := range []struct {
		name  string
		uses  []string
		alone func([]string) Values
	}{
		{"--set-json", v.SetJSON, func(use []string) Values { return Values{SetJSON: use} }},
		{"--set", v.Set, func(use []string) Values { return Values{Set: use} }},
		{"--set-string", v.SetString, func(use []string) Values { return Values{SetString: use} }},
		{"--set-literal", v.SetLiteral, func(use []string) Values { return Values{SetLiteral: use} }},
	} {
		for i, use := range flag.uses {
			if _, err := sdk.Values(flag.alone([]string{use}), read); err != nil {
				key, _, _ := strings.Cut(use, "=")
				if strings.ContainsAny(key, "{:") {
					key = ""
				}
				return nil, &SetError{Flag: flag.name, Position: i + 1, Key: key}
			}
		}
	}
	return nil, fmt.Errorf("cannot read the values: %w", err)
}

// CopyValues returns a deep copy, never nil, as Helm's actions change values in place.
func CopyValues(values map[string]any) map[string]any {
	if len(values) == 0 {
		return map[string]any{}
	}
	copied, _ := copystructure.Must(copystructure.Copy(values)).(map[string]any)
	return copied
}
