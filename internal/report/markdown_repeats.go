package report

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/digest"
)

func markdownRepeats(c *comment, parent *section, d digest.Digest) {
	in := &section{parent: parent, text: "\n**Repeated changes**, left out of the diffs below\n\n"}
	for _, repeat := range d.Repeats {
		c.add(in, rankOverview, "repeated change", "- "+repeatLine(repeat)+"\n")
	}
	if len(d.OnlyRepeats) > 0 {
		c.add(in, rankOverview, "repeated change", "- Nothing else changes in "+count(len(d.OnlyRepeats), "object")+".\n")
		c.add(in, rankChange, "list", "\n<details><summary>Which objects</summary>\n\n"+list(d.OnlyRepeats, 200, objectCode)+"\n\n</details>\n")
	}
}

func repeatLine(repeat digest.Repeat) string {
	field := code(repeat.Name)
	if repeat.Place != digest.Field {
		field = capital(string(repeat.Place)) + " " + field
	}
	value := func(value any) string { return code(fmt.Sprint(value)) }
	change := value(repeat.Before) + " → " + value(repeat.After)
	if repeat.Before == nil {
		change = "added, " + value(repeat.After)
	} else if repeat.After == nil {
		change = "removed"
	}
	where := count(len(repeat.Objects), "object")
	if len(repeat.Objects) <= 6 {
		where = list(repeat.Objects, 6, objectCode)
	}
	return fmt.Sprintf("%s: %s, in %s", field, change, where)
}
