package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/helm-diff2/helm-diff2/internal/output/digest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// So much of a default is shown, where it is long.
const maxDefault = 80

// why tells what changed among the inputs.
func (v voice) why(why digest.Why) []topic {
	defaults := topic{
		title: "Why: defaults that you inherit", rank: rankOverview, noun: "default", showing: 8,
		lines: plainLines(each(why.Defaults, v.changedDefault)), folded: plainLines(each(why.MinorDefaults, v.changedDefault)),
		more: func(minor int) string {
			return strconv.Itoa(minor) + " minor: new, gone, switched off, or an image's version"
		},
	}
	// A short list has no need to tell the minor ones apart.
	if len(why.Defaults)+len(why.MinorDefaults) <= 5 {
		defaults.lines, defaults.folded = slices.Concat(defaults.lines, defaults.folded), nil
	}
	var entries []string
	for _, log := range why.Changelogs {
		for _, entry := range log.Entries {
			text := strings.TrimPrefix(entry.Kind+": "+entry.Description, ": ")
			entries = append(entries, v.code(log.Chart+" "+log.Version)+": "+v.prose(text))
		}
	}
	return []topic{
		{title: "Why: your values", rank: rankOverview, noun: "list", lines: plainLines(v.changedValues(why.Values))},
		defaults,
		{title: "Why: the chart's own list of changes", rank: rankOverview, noun: "changelog line", lines: plainLines(entries), showing: 5},
		{title: "Why: which input changes what", rank: rankOverview, noun: "list", lines: v.causes(why)},
	}
}

func (v voice) changedValues(changes []plan.ValueChange) []string {
	keys := map[plan.Action][]string{}
	for _, change := range changes {
		keys[change.Action] = append(keys[change.Action], change.Key)
	}
	var lines []string
	leads := map[plan.Action]string{plan.Add: "Newly set: ", plan.Update: "Changed: ", plan.Remove: "No longer set: "}
	for _, action := range []plan.Action{plan.Update, plan.Add, plan.Remove} {
		if len(keys[action]) > 0 {
			lines = append(lines, leads[action]+v.codes(keys[action], 30))
		}
	}
	return lines
}

func (v voice) changedDefault(change plan.DefaultChange) string {
	most := maxDefault
	if v.complete {
		most = maxInline
	}
	before, after := spellValue(change.Before), spellValue(change.After)
	// A few characters from the middle of a script tell nothing.
	isLongText := max(len(before), len(after)) > most && strings.Contains(before+after, `\n`)
	before, after = whereTheyDiffer(before, after, most)
	text := v.code(before) + " → " + v.code(after)
	switch {
	case isLongText && change.Before == nil:
		text = "new"
	case isLongText && change.After == nil:
		text = "gone"
	case isLongText:
		text = "another text"
	case change.Before == nil:
		text = "new, " + v.code(after)
	case change.After == nil:
		text = "gone, was " + v.code(before)
	}
	if change.SwitchedOff {
		text += " (switched off)"
	}
	return v.code(change.Key) + ": " + text
}

// spellValue writes JSON, but no quotes around a plain word.
func spellValue(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fmt.Sprint(value)
	}
	word, _ := value.(string)
	if isWord := word != "" && !strings.ContainsFunc(word, unicode.IsSpace); isWord && !json.Valid([]byte(word)) {
		return word
	}
	return strings.TrimSpace(text.String())
}

// whereTheyDiffer cuts long values down to the part from shortly before their first difference.
func whereTheyDiffer(before, after string, most int) (string, string) {
	common := 0
	for common < min(len(before), len(after)) && before[common] == after[common] {
		common++
	}
	cut := func(text string) string {
		if common > most/2 && max(len(before), len(after)) > most {
			text = "…" + strings.ToValidUTF8(text[common-most/4:], "")
		}
		return clip(text, most)
	}
	return cut(before), cut(after)
}

func (v voice) causes(why digest.Why) []line {
	if why.CausesUnknown {
		return []line{plain("That is not known, as the new chart could not be rendered with the old values.")}
	}
	var lines []line
	for _, cause := range []plan.Cause{plan.ByValues, plan.ByBoth, plan.ByChart} {
		if objects := why.Causes[cause]; len(objects) > 0 {
			lines = append(lines, line{before: capital(causeOf(cause)) + ": ", objects: objects, most: 8})
		}
	}
	return lines
}

func causeOf(cause plan.Cause) string {
	return cmp.Or(map[plan.Cause]string{plan.ByChart: "the chart", plan.ByValues: "your values"}[cause], "the chart and your values")
}
