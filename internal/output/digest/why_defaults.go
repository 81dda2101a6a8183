package digest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

// weight orders defaults; the first matters most.
type weight int

const (
	flippedSwitch weight = iota
	otherValue
	inDiff
	newSwitchOn
	imageVersion
	comesOrGoes
	switchedOff
)

// fieldValues holds the keys of the fields that come, go or change, by the text of their values.
type fieldValues map[string][]string

func changedFields(changes []Change, defaults []plan.DefaultChange) fieldValues {
	fields := fieldValues{}
	for _, change := range changes {
		if len(defaults) == 0 || change.Before == nil || change.After == nil {
			continue
		}
		for _, difference := range fieldpath.Compare(change.Before, change.After) {
			value := cmp.Or(spelt(difference.After), spelt(difference.Before))
			if steps := len(difference.Path); steps > 0 && value != "" {
				fields[value] = append(fields[value], difference.Path[steps-1:].String())
			}
		}
	}
	return fields
}

// shows reports whether a field has the key and the value of the default, as where a template passes it on.
func (f fieldValues) shows(change plan.DefaultChange) bool {
	return slices.ContainsFunc(f[cmp.Or(spelt(change.After), spelt(change.Before))], func(key string) bool {
		if strings.HasPrefix(key, "[") {
			return strings.HasSuffix(change.Key, key)
		}
		return strings.HasSuffix("."+change.Key, "."+key)
	})
}

func spelt(value any) string {
	if value == nil {
		return ""
	}
	return strings.TrimSpace(fmt.Sprint(value))
}

func (f fieldValues) weightOf(change plan.DefaultChange) weight {
	_, isSwitch := change.After.(bool)
	key, hasBothSides := strings.ToLower(change.Key), change.Before != nil && change.After != nil
	switch {
	case change.SwitchedOff:
		return switchedOff
	case !hasBothSides && f.shows(change):
		return inDiff
	case change.Before == nil && change.After == true && !strings.Contains(key, "securitycontext."):
		return newSwitchOn
	case !hasBothSides:
		return comesOrGoes
	case isSwitch:
		return flippedSwitch
	case strings.HasSuffix(key, "image.tag"), strings.Contains(key, "image.digest"):
		return imageVersion
	}
	return otherValue
}
