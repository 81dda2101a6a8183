package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/output/digest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// topic is one list of the digest.
type topic struct {
	title string
	lines []string
	// folded lines are there for those who ask. more is what they are called, if not "N more".
	folded []string
	more   string
	// quiet says that a terminal, which cannot unfold them, need not mention them.
	quiet bool
	// rank and noun are for a comment that must shrink.
	rank rank
	noun string
}

// showing folds the lines after the first few, unless that would fold only one.
func (t topic) showing(most int) topic {
	if len(t.lines) > most+1 {
		t.lines, t.folded = t.lines[:most], slices.Concat(t.lines[most:], t.folded)
	}
	return t
}

func (t topic) isEmpty() bool { return len(t.lines)+len(t.folded) == 0 }

func (t topic) foldTitle() string {
	if t.more != "" {
		return t.more
	}
	return strconv.Itoa(len(t.folded)) + " more"
}

// topics lists what a reviewer must see of a release, in the order of reading. Some may be empty.
func (v voice) topics(release plan.Release, d digest.Digest) []topic {
	access := topic{title: "Wider access", rank: rankHighlight, noun: "RBAC change", lines: each(d.Access, v.access)}
	if isFirstInstall := release.From == nil && release.To != nil; isFirstInstall {
		access.lines, access.folded, access.more = nil, access.lines, "What the new release may do: "+count(len(d.Access), "RBAC object")
	}
	var added []string
	if len(d.Added) > 0 {
		added = []string{v.objects(d.Added, 20)}
	}
	return slices.Concat([]topic{
		{title: "Removed", rank: rankRemoval, noun: "removal", lines: v.oneEach(d.Removed)},
		{title: "Images", rank: rankPods, noun: "image", lines: v.images(d.Images)},
		{title: "Pods restart", rank: rankPods, noun: "restart", lines: v.oneEach(d.Restarts)},
		{title: "Hooks that will run", rank: rankHighlight, noun: "hook event", lines: each(d.Hooks, v.hook)},
		access,
		{title: "Added", rank: rankOverview, noun: "list", lines: added},
		{title: "CRDs", rank: rankOverview, noun: "CRD summary line", lines: v.crds(d.CRDs)},
	}, v.why(d.Why), []topic{
		topic{title: "Other fields that change", rank: rankOverview, noun: "list", lines: each(d.OtherFields, v.fields)}.showing(6),
		v.repeats(d),
	})
}

func (v voice) fields(fields digest.Fields) string {
	return v.objects(fields.Objects, 3) + ": " + v.codes(fields.Names, 8)
}

// hook names only what runs, where that comes with its ServiceAccount, roles and bindings.
func (v voice) hook(event digest.HookEvent) string {
	running := slices.DeleteFunc(slices.Clone(event.Hooks), func(hook plan.Object) bool {
		return hook.Kind == "ServiceAccount" || strings.HasSuffix(strings.TrimSuffix(hook.Kind, "Binding"), "Role")
	})
	if others := len(event.Hooks) - len(running); !v.complete && len(running) > 0 && others > 1 {
		return v.code(event.Event) + ": " + v.objects(running, 20) + ", with " + count(others, "RBAC object")
	}
	return v.code(event.Event) + ": " + v.objects(event.Hooks, 20)
}

// images sorts those that are first met in the same object by their lines.
func (v voice) images(images []digest.Image) []string {
	lines := each(images, v.image)
	start := 0
	for i, image := range images {
		if image.Objects[0] != images[start].Objects[0] {
			slices.Sort(lines[start:i])
			start = i
		}
	}
	slices.Sort(lines[start:])
	return lines
}

func (v voice) image(image digest.Image) string {
	where := " in " + v.objects(image.Objects, 3)
	if image.Before == "" {
		return v.code(image.After) + ", new" + where
	}
	return v.code(image.Before) + " → " + v.code(image.After) + where
}

func (v voice) access(access digest.Access) string {
	if access.Unreadable {
		return v.object(access.Object) + " cannot be read as RBAC; see its diff"
	}
	var gains []string
	for _, rule := range access.Rules {
		gains = append(gains, "may now "+v.code(strings.Join(rule.Verbs, ", "))+" on "+v.codes(rule.Resources, 12))
	}
	for _, subject := range access.Subjects {
		gains = append(gains, "gives "+v.object(access.Role)+" to "+v.object(subject))
	}
	return v.object(access.Object) + " " + v.list(gains, 12)
}

func (v voice) crds(crds []digest.CRD) []string {
	var lines, reworded []string
	for _, crd := range crds {
		var parts []string
		tell := func(lead, noun string, names []string, most int) {
			if len(names) > 0 {
				parts = append(parts, lead+" "+count(len(names), noun)+" ("+v.fewOf(names, most)+")")
			}
		}
		tell(v.strong("loses"), "version", crd.LostVersions, 5)
		tell("gains", "version", crd.GainedVersions, 5)
		for _, schema := range crd.Schemas {
			version := v.code(schema.Version)
			tell(version+" "+v.strong("loses"), "field", schema.LostFields, 5)
			tell(version+" gains", "field", schema.GainedFields, 2)
			tell(version+" has other rules for", "field", schema.ChangedFields, 1)
		}
		if len(parts) == 0 {
			reworded = append(reworded, crd.Name)
		} else {
			lines = append(lines, v.code(crd.Name)+": "+strings.Join(parts, "; "))
		}
	}
	if len(reworded) > 0 {
		lines = append(lines, "Only descriptions change in the schema of "+v.codes(reworded, 10))
	}
	return lines
}

// fewOf cuts the list short in every format, where it would bury the rest of the digest.
func (v voice) fewOf(texts []string, most int) string {
	v.complete = false
	return v.codes(texts, most)
}

func (v voice) repeats(d digest.Digest) topic {
	t := topic{title: "Repeated changes, told once", rank: rankOverview, noun: "repeated change", lines: each(d.Repeats, v.repeat)}
	if len(d.OnlyRepeats) > 0 {
		t.lines = append(t.lines, "Nothing else changes in "+count(len(d.OnlyRepeats), "object")+".")
		t.folded = append(t.folded, v.objects(d.OnlyRepeats, 200))
	}
	if len(d.OnlyNames) > 0 {
		t.lines = append(t.lines, "Only the release's name or namespace differs in "+count(len(d.OnlyNames), "object")+".")
		t.folded = append(t.folded, v.objects(d.OnlyNames, 200))
	}
	t.more, t.quiet = "Which objects", true
	return t
}

func (v voice) repeat(repeat digest.Repeat) string {
	field := v.code(repeat.Name)
	if repeat.Place != digest.Field {
		field = capital(string(repeat.Place)) + " " + field
	}
	value := func(value any) string {
		if strings.HasPrefix(repeat.Name, "checksum/") {
			return v.code(clip(fmt.Sprint(value), 8))
		}
		return v.code(fmt.Sprint(value))
	}
	change := value(repeat.Before) + " → " + value(repeat.After)
	if repeat.Before == nil {
		change = "added, " + value(repeat.After)
	} else if repeat.After == nil {
		change = "removed"
	}
	where := count(len(repeat.Objects), "object")
	// Which objects have another label is seldom the question.
	if repeat.Place == digest.Field && len(repeat.Objects) <= 6 {
		where = v.objects(repeat.Objects, 6)
	}
	return fmt.Sprintf("%s: %s, in %s", field, change, where)
}
