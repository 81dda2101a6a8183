package report

import (
	"fmt"
	"strings"
)

// No more folded lines than this go into a comment, which has little room.
const mostFolded = 150

func markdownTopics(c *comment, parent *section, topics []listing) {
	for _, t := range topics {
		in := &section{parent: parent, text: "\n**" + t.title + "**\n"}
		for _, line := range t.lines {
			c.add(in, t.rank, t.noun, "- "+line+"\n")
		}
		if len(t.folded) == 0 {
			continue
		}
		lines := t.folded
		if len(lines) > mostFolded {
			lines = append(lines[:mostFolded:mostFolded], fmt.Sprintf("and %d more", len(lines)-mostFolded))
		}
		c.add(in, rankFolded, "folded list", details(t.foldTitle, "- "+strings.Join(lines, "\n- ")+"\n"))
	}
}
