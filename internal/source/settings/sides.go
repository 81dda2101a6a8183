package settings

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

// InForce is the settings that count in one run.
type InForce struct {
	// Shared is for the report, and for the sources that the command line names.
	Shared Section
	// Targets have all their values, with those that they share.
	Targets []Section
	// Edits are those of a pull request, but for the keys that are in AtBase.
	Edits []check.RuleEdit
}

// Section is the flags for all targets, or one target.
type Section struct {
	Name   string
	Values Values
	// AtBase has the base's allow and ignore rules, with an empty list for a key that only the pull request has.
	AtBase Values
	// Former marks a target as the base has it, where the pull request takes it away or has it plan something else.
	Former bool
}

// Alone returns the settings of a file that is compared with no other.
func (k Keys) Alone(file File) InForce {
	settings := InForce{Shared: Section{Values: file.Flags}}
	for _, target := range file.Targets {
		settings.Targets = append(settings.Targets, Section{Name: target.Name, Values: k.over(target.Values, file.Flags)})
	}
	return settings
}

// Stricter returns the settings of a pull request, which are no more lenient than those of its base.
func (k Keys) Stricter(head, base File) InForce {
	m := &merger{keys: k}
	settings := InForce{Shared: m.section("", head.Flags, base.Flags)}
	m.shared = slices.Clone(m.edits)
	left := k.Alone(base).Targets
	var former []Section
	for _, now := range k.Alone(head).Targets {
		i := slices.IndexFunc(left, func(old Section) bool { return old.Name == now.Name })
		if i < 0 {
			// A target that is renamed keeps its rules.
			i = slices.IndexFunc(left, func(old Section) bool { return k.planSame(old, now) && !head.has(old.Name) })
		}
		if i < 0 {
			m.note(check.AddsRule, "the target "+k.title(now), "", check.Counts)
			settings.Targets = append(settings.Targets, m.newcomer(now, base.Flags))
			continue
		}
		old := left[i]
		section := m.section(now.Name, now.Values, old.Values)
		if !k.planSame(old, now) {
			former = append(former, k.asBefore(section, old))
		}
		settings.Targets, left = append(settings.Targets, section), slices.Delete(left, i, i+1)
	}
	for _, old := range left {
		if old.Name == "" && k.hasPathsOf(head, old) {
			// A helmfile that was planned as a whole now has a target for each of its environments.
			continue
		}
		m.note(check.RemovesRule, "the target "+k.title(old), "", check.PassesLater)
		old.Values = maps.Clone(old.Values)
		maps.DeleteFunc(old.Values, func(key string, _ []string) bool { return k.standingOf(key) == refused })
		old.Former = true
		former = append(former, old)
	}
	settings.Targets, settings.Edits = append(settings.Targets, former...), m.edits
	return settings
}

func (f File) has(name string) bool {
	return slices.ContainsFunc(f.Targets, func(target Target) bool { return target.Name == name })
}

func (k Keys) hasPathsOf(file File, section Section) bool {
	return slices.ContainsFunc(file.Targets, func(target Target) bool { return slices.Equal(k.paths(target.Values), k.paths(section.Values)) })
}

// title is a target's name, or else its paths.
func (k Keys) title(target Section) string {
	return cmp.Or(target.Name, strings.Join(k.paths(target.Values), ", "))
}

// choosesReleases reports whether a key says which releases a target has, or what they are made of.
func (k Keys) choosesReleases(key string) bool {
	return k.isOfSource(key) && k.standingOf(key) == ofHead
}

func (k Keys) planSame(a, b Section) bool {
	return !slices.ContainsFunc(fieldpath.KeysOfBoth(a.Values, b.Values), func(key string) bool {
		return k.choosesReleases(key) && !slices.Equal(a.Values[key], b.Values[key])
	})
}

// asBefore returns a target with the releases that it has at the base.
func (k Keys) asBefore(section, old Section) Section {
	section.Values, section.Former = maps.Clone(section.Values), true
	for _, key := range fieldpath.KeysOfBoth(section.Values, old.Values) {
		if k.choosesReleases(key) {
			section.Values[key] = old.Values[key]
		}
	}
	return section
}

// merger notes the edits while it works out what counts.
type merger struct {
	keys Keys
	// shared are the edits to the flags for all, which are not told again for each target.
	edits, shared []check.RuleEdit
}

func (m *merger) note(verb check.EditVerb, rule, target string, effect check.EditEffect) {
	edit := check.RuleEdit{Verb: verb, Rule: rule + " in " + Name, Effect: effect}
	if slices.ContainsFunc(m.shared, func(e check.RuleEdit) bool { return e.Verb == verb && e.Rule == edit.Rule }) {
		return
	}
	if target != "" {
		edit.Rule = rule + " for the target " + target + " in " + Name
	}
	m.edits = append(m.edits, edit)
}

// newcomer judges a new target by the base's flags for all. What describes it is no further edit.
func (m *merger) newcomer(target Section, shared Values) Section {
	before := Values{}
	maps.Copy(before, shared)
	for key, values := range target.Values {
		if m.keys.standingOf(key) == ofHead {
			before[key] = values
		}
	}
	return m.section(target.Name, target.Values, before)
}

func (m *merger) section(name string, head, base Values) Section {
	section, flags := Section{Name: name, Values: Values{}, AtBase: Values{}}, m.keys.flags()
	for _, key := range fieldpath.KeysOfBoth(head, base) {
		e := keyEdit{merger: m, target: name, key: key, now: head[key], before: base[key]}
		if flags.Lookup(key).Value.Type() == "bool" {
			e.now, e.before = without(e.now, []string{"false"}), without(e.before, []string{"false"})
		}
		standing := m.keys.standingOf(key)
		if standing == byContent {
			section.AtBase[key] = e.before
		}
		// A key stays even with no value, so that a target's false still beats a true for all.
		if standing != refused {
			section.Values[key] = e.counting(standing)
		}
	}
	return section
}

// keyEdit is one key on both sides.
type keyEdit struct {
	*merger
	target, key string
	now, before []string
}

// counting returns the values that count, and notes how the two sides differ.
func (e keyEdit) counting(standing standing) []string {
	added, removed := without(e.now, e.before), without(e.before, e.now)
	if slices.Equal(e.now, e.before) || standing == harmless || standing == byContent {
		return e.now
	}
	switch standing {
	case ofEither:
		e.noteEach(check.AddsRule, added, check.Counts)
		e.noteEach(check.RemovesRule, removed, check.Waits)
		return union(e.before, e.now)
	case ofBoth:
		e.noteEach(check.AddsRule, added, check.Waits)
		e.noteEach(check.RemovesRule, removed, check.Tightens)
		return without(e.now, added)
	case ofHead:
		return e.whole(e.now, check.Counts)
	}
	if isStricter(standing, strings.Join(e.now, ""), strings.Join(e.before, "")) {
		return e.whole(e.now, check.Tightens)
	}
	return e.whole(e.before, check.Waits)
}

func isStricter(standing standing, now, before string) bool {
	switch standing {
	case lowerImpact:
		return plan.Impact(before).Above(plan.Impact(now))
	case laterVersion:
		next, unreadable := version.ParseGeneric(now)
		last, err := version.ParseGeneric(before)
		return now != "" && (err != nil || unreadable != nil || next.AtLeast(last))
	}
	return false
}

func (e keyEdit) noteEach(verb check.EditVerb, values []string, effect check.EditEffect) {
	for _, value := range values {
		rule := "--" + e.key
		if value != "true" {
			rule += " " + strconv.Quote(value)
		}
		e.note(verb, rule, e.target, effect)
	}
}

// whole notes the edit without its values, which may be a helmfile's secrets, and returns those that count.
func (e keyEdit) whole(counting []string, effect check.EditEffect) []string {
	verb := check.ChangesRule
	if len(e.before) == 0 {
		verb = check.AddsRule
	} else if len(e.now) == 0 {
		verb = check.RemovesRule
	}
	e.note(verb, "--"+e.key, e.target, effect)
	return counting
}
