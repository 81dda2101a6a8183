package chartdir

import (
	"crypto/sha256"
	"maps"
	"slices"
)

// File is one of a chart, or of a folder that it depends on.
type File struct {
	// Name counts from the folder of the chart that has it.
	Name string
	// Dependency is 0 for the chart's own, and else tells its dependencies apart.
	Dependency int
}

// Edited returns the files that only one of two charts has, or that they have with other content. It is empty if their digests are the same.
func Edited(old, next *Chart) ([]File, error) {
	before, err := old.digests()
	if err != nil {
		return nil, err
	}
	after, err := next.digests()
	all := maps.Clone(before)
	maps.Copy(all, after)
	return slices.DeleteFunc(slices.Collect(maps.Keys(all)), func(file File) bool { return before[file] == after[file] }), err
}

func (c *Chart) digests() (map[File][sha256.Size]byte, error) {
	digests, numbers := map[File][sha256.Size]byte{}, map[*Chart]int{c: 0}
	err := c.read(func(chart *Chart, name string, data []byte) {
		if _, known := numbers[chart]; !known {
			numbers[chart] = len(numbers)
		}
		if !chart.fetched(name) {
			digests[File{Name: name, Dependency: numbers[chart]}] = sha256.Sum256(data)
		}
	})
	return digests, err
}
