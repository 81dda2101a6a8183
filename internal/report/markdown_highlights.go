package report

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/digest"
)

// markdownHighlights adds what a reviewer must see without unfolding anything.
func markdownHighlights(c *comment, parent *section, d digest.Digest) {
	add := func(title string, rank rank, noun string, lines []string) {
		in := &section{parent: parent, text: "\n**" + title + "**\n\n"}
		for _, line := range lines {
			c.add(in, rank, noun, "- "+line+"\n")
		}
	}
	add("Removed", rankRemoval, "removal", each(d.Removed, objectCode))
	add("Images", rankPods, "image", imageLines(d.Images))
	add("Pods restart", rankPods, "restart", each(d.Restarts, objectCode))
	add("Hooks that will run", rankHighlight, "hook event", each(d.Hooks, hookLine))
	add("Wider access", rankHighlight, "RBAC change", each(d.Access, accessLine))
	if len(d.Added) > 0 {
		add("Added", rankOverview, "list", []string{list(d.Added, 20, objectCode)})
	}
	add("CRDs", rankOverview, "CRD summary line", each(d.CRDs, crdLine))
	add("Notes", rankHighlight, "note", each(d.Notes, noteLine))
}

func hookLine(event digest.HookEvent) string {
	return code(event.Event) + ": " + list(event.Hooks, 20, objectCode)
}

// imageLines sorts the images that are first met in the same object by their lines.
func imageLines(images []digest.Image) []string {
	lines := each(images, imageLine)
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

func imageLine(image digest.Image) string {
	where := " in " + list(image.Objects, 6, objectCode)
	if image.Before == "" {
		return code(image.After) + ", new" + where
	}
	return code(image.Before) + " → " + code(image.After) + where
}
