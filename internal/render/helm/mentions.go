package helm

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Mentions reports whether a word stands in a file that the chart or a subchart may render.
func (c *Chart) Mentions(word string) bool {
	return slices.ContainsFunc(c.files, func(file File) bool { return path.Ext(file.Path) != ".md" && bytes.Contains(file.Data, []byte(word)) })
}

// ProbedGroups returns the API groups that stand in a template beside a question for .Capabilities.APIVersions.
func (c *Chart) ProbedGroups() []string {
	var groups []string
	quotedVersion := regexp.MustCompile(`"([a-z0-9-]+(?:\.[a-z0-9-]+)+)/v\d\w*(?:/\w+)?"`)
	for _, file := range c.files {
		// Library charts ask through helpers of their own.
		asks := bytes.Contains(file.Data, []byte("APIVersions")) || bytes.Contains(file.Data, []byte("apiVersions.has"))
		if !asks || !strings.HasPrefix(file.Path, "templates/") {
			continue
		}
		for _, match := range quotedVersion.FindAllSubmatch(file.Data, -1) {
			groups = append(groups, string(match[1]))
		}
	}
	return groups
}
