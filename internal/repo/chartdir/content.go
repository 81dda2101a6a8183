package chartdir

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/Masterminds/semver/v3"
)

// read goes through the files of the chart and of the folders that it depends on. visit may not keep the data.
func (c *Chart) read(visit func(chart *Chart, name string, data []byte)) error {
	return c.readOnly(func(string) bool { return true }, visit)
}

func (c *Chart) readOnly(isWanted func(name string) bool, visit func(chart *Chart, name string, data []byte)) error {
	charts, err := c.localDependencies()
	if err != nil {
		return err
	}
	buffer := bytes.NewBuffer(make([]byte, 0, 8<<10))
	for _, chart := range append(charts, c) {
		for _, name := range chart.files {
			if !isWanted(name) {
				continue
			}
			data, err := readInto(buffer, chart.file(name))
			if err != nil {
				return err
			}
			visit(chart, name, data)
		}
	}
	return nil
}

// readInto takes half the system calls of os.ReadFile, which counts among thousands of small files.
func readInto(buffer *bytes.Buffer, path string) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	buffer.Reset()
	_, err = buffer.ReadFrom(file)
	return buffer.Bytes(), err
}

// Digest is the same for two charts that Helm would find the same once their subcharts are fetched.
func (c *Chart) Digest() (string, error) {
	hash := sha256.New()
	err := c.read(func(chart *Chart, name string, data []byte) {
		if !chart.fetched(name) {
			fmt.Fprintf(hash, "%q %d ", name, len(data))
			hash.Write(data)
		}
	})
	return string(hash.Sum(nil)), err
}

// Folders returns the chart's, and those that it depends on as far as they can be read.
func (c *Chart) Folders() []string {
	folders := []string{c.Path}
	charts, _ := c.localDependencies()
	for _, chart := range charts {
		folders = append(folders, chart.Path)
	}
	return folders
}

// Groups is what a look at a chart's text tells of custom APIs.
type Groups struct {
	// Defined holds the groups of the CRDs that it may bring.
	Defined []string
	// Whole says that no subchart is still to be fetched, which might bring others.
	Whole bool
}

// Helm refuses a chart that unpacks to more.
const maxUnpackedBytes = 100 << 20

// Groups looks for CRDs without rendering the chart.
func (c *Chart) Groups() (Groups, error) {
	group := regexp.MustCompile(`\sgroup: ["']?([a-z0-9.-]+)`)
	groups := Groups{Whole: !slices.ContainsFunc(c.Dependencies, c.mustDownload)}
	err := c.read(func(_ *Chart, _ string, data []byte) {
		if data = unpacked(data); bytes.Contains(data, []byte("kind: CustomResourceDefinition")) {
			for line := range bytes.Lines(data) {
				if bytes.Contains(line, []byte(" group: ")) {
					if match := group.FindSubmatch(line); match != nil {
						groups.Defined = append(groups.Defined, string(match[1]))
					}
				}
			}
		}
	})
	return groups, err
}

// Search reports whether the test holds for any file that the chart's objects may be made of.
func (c *Chart) Search(test func(data []byte) bool) (found bool, err error) {
	isWanted := func(name string) bool {
		return !found && !slices.Contains([]string{".helmignore", "Chart.yaml", "README.md", "templates/NOTES.txt"}, name)
	}
	err = c.readOnly(isWanted, func(_ *Chart, _ string, data []byte) { found = test(unpacked(data)) })
	return found, err
}

// unpacked returns the text of an archive's files, with their headers between them.
func unpacked(data []byte) []byte {
	if !bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		return data
	}
	archive, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return data
	}
	data, _ = io.ReadAll(io.LimitReader(archive, maxUnpackedBytes)) // Helm tells of a broken archive.
	return data
}

func (c *Chart) mustDownload(dependency Dependency) bool {
	return !dependency.local() && !slices.ContainsFunc(c.files, dependency.holds)
}

func (d Dependency) local() bool { return strings.HasPrefix(d.Repository, "file://") }

func (d Dependency) isRange() bool {
	_, inexact := semver.StrictNewVersion(strings.TrimPrefix(d.Version, "v"))
	return inexact != nil && !d.local()
}

// holds reports whether a file of the chart is this subchart's archive, or lies in its folder.
func (d Dependency) holds(name string) bool {
	rest, found := strings.CutPrefix(name, "charts/"+d.Name)
	if !found {
		return false
	}
	return strings.HasPrefix(rest, "/") || regexp.MustCompile(`^-v?\d.*\.tgz$`).MatchString(rest)
}
