package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/output/digest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// topics lists what a reviewer must see of a release, in the order of reading. Some may be empty.
func (v voice) topics(release plan.Release, d digest.Digest) []topic {
	access := topic{title: "Wider access", rank: rankHighlight, noun: "RBAC change", lines: each(d.Access, v.access)}
	access.more = func(objects int) string { return "What the new release may do: " + count(objects, "RBAC object") }
	if isFirstInstall := release.From == nil && release.To != nil; isFirstInstall {
		access.lines, access.folded = nil, access.lines
	}
	return slices.Concat([]topic{
		v.availability(d.Availability),
		{title: "Removed", rank: rankRemoval, noun: "removal list", lines: naming(d.Removed, 100)},
		{title: "Images", rank: rankPods, noun: "image", lines: v.images(d.Images)},
		{title: "Replicas and Service types", rank: rankPods, noun: "line", lines: each(d.Settings, v.setting)},
		{title: "Pods restart", rank: rankPods, noun: "list", lines: naming(d.Restarts, 8)},
		{title: "Hooks that will run", rank: rankHighlight, noun: "hook event", lines: each(d.Hooks, v.hook)},
		access,
		{title: "Added", rank: rankOverview, noun: "list", lines: naming(d.Added, 20)},
		{title: "CRDs", rank: rankOverview, noun: "CRD summary line", lines: plainLines(v.crds(d.CRDs))},
	}, v.why(d.Why), []topic{
		{title: "Other fields that change", rank: rankOverview, noun: "list", lines: each(d.OtherFields, v.fields), showing: 6},
		v.repeats(d),
	})
}

func (v voice) fields(fields digest.Fields) line {
	return about(fields.Objects, v.codes(fields.Names, 8))
}

// hook names only what runs, where that comes with its ServiceAccount, roles and bindings.
func (v voice) hook(event digest.HookEvent) line {
	l := line{before: v.code(event.Event) + ": ", objects: event.Hooks, most: 20}
	running := slices.DeleteFunc(slices.Clone(event.Hooks), func(hook plan.Object) bool {
		return hook.Kind == "ServiceAccount" || strings.HasSuffix(strings.TrimSuffix(hook.Kind, "Binding"), "Role")
	})
	if others := len(event.Hooks) - len(running); !v.complete && len(running) > 0 && others > 1 {
		l.objects, l.after = running, ", with "+count(others, "RBAC object")
	}
	return l
}

// images sorts those that are first met in the same object by their lines.
func (v voice) images(images []digest.Image) []line {
	lines, byText := each(images, v.image), func(a, b line) int { return strings.Compare(a.before, b.before) }
	start := 0
	for i, image := range images {
		if image.Objects[0] != images[start].Objects[0] {
			slices.SortFunc(lines[start:i], byText)
			start = i
		}
	}
	slices.SortFunc(lines[start:], byText)
	return lines
}

func (v voice) image(image digest.Image) line {
	change := v.code(image.Before) + " → " + v.code(image.After)
	if image.Before == "" {
		change = v.code(image.After) + ", new"
	}
	return line{before: change + " in ", objects: image.Objects, most: 3}
}

func (v voice) access(access digest.Access) line {
	l := line{objects: []plan.Object{access.Object}, most: 3}
	if access.Unreadable {
		l.after = " cannot be read as RBAC; see its diff"
		return l
	}
	var gains []string
	for _, rule := range access.Rules {
		gains = append(gains, "may now "+v.code(strings.Join(rule.Verbs, ", "))+" on "+v.codes(rule.Resources, 12))
	}
	for _, subject := range access.Subjects {
		gains = append(gains, "gives "+v.object(access.Role)+" to "+v.object(subject))
	}
	l.after = " " + v.list(gains, 12)
	return l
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
		t.lines = append(t.lines, line{before: "Nothing else changes in ", objects: d.OnlyRepeats, after: "."})
	}
	if len(d.OnlyNames) > 0 {
		t.lines = append(t.lines, line{before: "Only the release's name or namespace differs in ", objects: d.OnlyNames, after: "."})
	}
	t.folded, t.quiet = naming(slices.Concat(d.OnlyRepeats, d.OnlyNames), 200), true
	t.more = func(int) string { return "Which objects" }
	return t
}

func (v voice) repeat(repeat digest.Repeat) line {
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
	l := line{before: field + ": " + change + ", in ", objects: repeat.Objects}
	// Which objects have another label is seldom the question.
	if repeat.Place == digest.Field {
		l.most = 6
	}
	return l
}
