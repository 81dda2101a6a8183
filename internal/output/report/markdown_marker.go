package report

import (
	"regexp"
	"strconv"
	"strings"
)

// ValidMarker reports whether the name can stand in an HTML comment.
func ValidMarker(name string) bool {
	return name == "" || len(name) <= 100 && regexp.MustCompile(`^[A-Za-z0-9]+([._/-][A-Za-z0-9]+)*$`).MatchString(name)
}

// Marker returns the hidden first line of a page, counted from 1. No name has a space, so no two markers are alike.
func Marker(name string, page int) string {
	text := strings.TrimSuffix("helm-diff2:"+name, ":")
	if page > 1 {
		text += " page " + strconv.Itoa(page)
	}
	return "<!-- " + text + " -->"
}

// PageOf returns the number of the page that a comment is, or 0 if it does not start with a marker of this name.
func PageOf(comment, name string) int {
	line, _, _ := strings.Cut(comment, "\n")
	line = strings.TrimSpace(line)
	_, number, _ := strings.Cut(strings.TrimSuffix(line, " -->"), " page ")
	page, _ := strconv.Atoi(number)
	if page = max(page, 1); line != Marker(name, page) {
		return 0
	}
	return page
}
