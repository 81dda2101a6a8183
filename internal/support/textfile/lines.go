package textfile

import (
	"fmt"
	"strings"
)

// ParseLines reads one item from each line. Empty lines do not count, nor what follows a "#" that starts
// a line or stands after a space.
func ParseLines[Item any](text string, parse func(line string) (Item, error)) ([]Item, error) {
	var items []Item
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\t", " ").Replace(text), "\n") {
		if line, _, _ = strings.Cut(" "+line, " #"); strings.TrimSpace(line) == "" {
			continue
		}
		item, err := parse(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		items = append(items, item)
	}
	return items, nil
}
