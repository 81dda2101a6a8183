package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/plan"
)

// So many releases are named in a row of the overview.
const mostInRow = 12

// rows groups the releases of each chapter that fare alike. There are none where they would only repeat the title and
// the one chapter's heading.
func (s story) rows(p plan.Plan) (rows [][]plan.Release) {
	for _, c := range s.chapters {
		positions := map[string]int{}
		for _, m := range c.members {
			t := tallyOf(m.Release)
			key := fmt.Sprint(chartChange(m.Release), m.Status, m.Impact, each(actions(), func(action plan.Action) bool { return t.actions[action] > 0 }))
			if _, seen := positions[key]; !seen {
				positions[key], rows = len(rows), append(rows, nil)
			}
			rows[positions[key]] = append(rows[positions[key]], m.Release)
		}
	}
	if len(p.Releases) == 1 {
		return nil
	}
	if len(rows) == 1 && len(s.chapters[0].topics)+len(s.chapters[0].diffs) > 0 {
		return nil
	}
	return rows
}

// chartChange is empty for a release that keeps its chart.
func chartChange(release plan.Release) string {
	from, to := release.From, release.To
	if from != nil && to != nil && from.Name == to.Name && from.Version == to.Version && release.RollbackTo == 0 {
		return ""
	}
	return versions(release, oneLine)
}

// chartOf returns the chart of a row, and nothing if its releases keep different ones.
func chartOf(row []plan.Release, quote func(string) string) string {
	if charts := distinct(each(row, func(r plan.Release) string { return versions(r, quote) })); len(charts) == 1 {
		return charts[0]
	}
	return ""
}

func impactsDiffer(rows [][]plan.Release) bool {
	return slices.ContainsFunc(rows, func(row []plan.Release) bool { return row[0].Impact != rows[0][0].Impact })
}

// overview has a line for each row, and then the asides.
func (v voice) overview(p plan.Plan, s story) []string {
	rows := s.rows(p)
	return append(each(rows, func(row []plan.Release) string {
		text := strings.TrimSuffix(v.who(p, row, mostInRow)+", "+chartOf(row, v.code), ", ") + ": " + tallyOf(row...).String()
		if impactsDiffer(rows) {
			text += "; impact: " + v.code(string(row[0].Impact))
		}
		return text
	}), s.asides...)
}

// who names releases, and the places that several of them share only once: "web and api (staging, prod)".
func (v voice) who(p plan.Plan, releases []plan.Release, most int) string {
	var names []string
	places := map[string][]string{}
	for _, release := range releases {
		name := contextOf(p, release) + nameAndKind(release)
		names, places[name] = append(names, name), append(places[name], placeOf(release))
	}
	names = distinct(names)
	rest := ""
	if !v.complete && len(names) > most {
		names, rest = names[:most], fmt.Sprintf(" and %d more", len(names)-most)
	}
	var groups []string
	for len(names) > 0 {
		where := distinct(places[names[0]])
		var alike []string
		names = slices.DeleteFunc(names, func(name string) bool {
			isAlike := slices.Equal(distinct(places[name]), where)
			if isAlike {
				alike = append(alike, name)
			}
			return isAlike
		})
		switch hasPlace := where[0] != "" || len(where) > 1; {
		case !hasPlace:
			groups = append(groups, each(alike, v.code)...)
		case len(alike)+len(where) == 2:
			groups = append(groups, v.code(alike[0]+" ("+where[0]+")"))
		default:
			groups = append(groups, strings.Join(each(alike, v.code), ", ")+" ("+v.codes(where, mostInRow)+")")
		}
	}
	if rest != "" {
		return strings.Join(groups, ", ") + rest
	}
	return joined(groups)
}

// joined reads "a, b and c".
func joined(texts []string) string {
	if len(texts) < 2 {
		return strings.Join(texts, "")
	}
	return strings.Join(texts[:len(texts)-1], ", ") + " and " + texts[len(texts)-1]
}
