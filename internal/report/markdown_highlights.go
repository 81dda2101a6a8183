package report

import (
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

// markdownHighlights adds what a reviewer must see without unfolding anything.
func markdownHighlights(c *comment, parent *section, release plan.Release, all []*entry) {
	add := func(title string, rank rank, noun string, lines []string) {
		in := &section{parent: parent, text: "\n**" + title + "**\n\n"}
		for _, line := range lines {
			c.add(in, rank, noun, "- "+line+"\n")
		}
	}
	var removed, added, restarts, access, definitions, notes []string
	for _, change := range release.Changes {
		if change.Action == plan.Remove {
			removed = append(removed, code(change.Object.String()))
		} else if change.Action == plan.Add && !change.Hook {
			added = append(added, change.Object.String())
		}
	}
	for _, finding := range release.Findings {
		if finding.Code == plan.Restarts && finding.Object != nil {
			restarts = append(restarts, code(finding.Object.String()))
		}
	}
	for _, group := range alike(release.Findings, plan.Note) {
		if group.Code != plan.Restarts {
			notes = append(notes, strings.TrimSpace(strings.TrimPrefix(group.line(""), "- ")))
		}
	}
	for _, e := range all {
		access, definitions = append(access, widenedAccess(e)...), append(definitions, definitionSummary(e)...)
	}
	add("Removed", rankRemoval, "removal", removed)
	add("Images", rankPods, "image", imageChanges(all))
	add("Pods restart", rankPods, "restart", restarts)
	add("Hooks that will run", rankHighlight, "hook event", hookLines(release.Hooks))
	add("Wider access", rankHighlight, "RBAC change", access)
	if len(added) > 0 {
		add("Added", rankOverview, "list", []string{list(added, 20, code)})
	}
	add("CRDs", rankOverview, "CRD summary line", definitions)
	add("Notes", rankHighlight, "note", notes)
}

func hookLines(hooks []plan.Hook) []string {
	var events []string
	names := map[string][]string{}
	for _, hook := range hooks {
		if names[hook.Event] == nil {
			events = append(events, hook.Event)
		}
		names[hook.Event] = append(names[hook.Event], hook.Kind+" "+hook.Name)
	}
	for i, event := range events {
		events[i] = code(event) + ": " + list(names[event], 20, code)
	}
	return events
}

// imageChanges gives one line for each image that comes or is replaced, with the objects that run it.
func imageChanges(all []*entry) []string {
	var lines []string
	objects := map[string][]string{}
	for _, e := range all {
		if e.Kind == "CustomResourceDefinition" {
			continue
		}
		var changes []string
		fieldpath.Rewrite(e.After, e.Before, func(path fieldpath.Path, value, before any) (any, fieldpath.Edit) {
			if image, isText := value.(string); isText && path[len(path)-1].Key == "image" && value != before {
				changes = append(changes, imageChange(fieldpath.Get[string](before), image))
			}
			return nil, fieldpath.Descend
		})
		for _, change := range slices.Compact(slices.Sorted(slices.Values(changes))) {
			if objects[change] == nil {
				lines = append(lines, change)
			}
			objects[change] = append(objects[change], e.Object.String())
		}
	}
	for i, change := range lines {
		lines[i] += " in " + list(objects[change], 6, code)
	}
	return lines
}

func imageChange(before, after string) string {
	if before == "" {
		return code(after) + ", new"
	}
	// A digest makes the line long, and says nothing more where the tag changes too.
	oldTagged, _, _ := strings.Cut(before, "@")
	if newTagged, _, _ := strings.Cut(after, "@"); oldTagged != newTagged {
		before, after = oldTagged, newTagged
	}
	return code(before) + " → " + code(after)
}
