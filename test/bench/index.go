package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
)

const indexBytes = 20 << 20

// oneIndex is first installs of several charts from one large repository.
func (l *lab) oneIndex(count int) batch {
	return batch{
		name: fmt.Sprintf("%d charts of a %d MB index", count, indexBytes>>20), against: "one of them",
		ours: command{"helm", "diff2", "batch", "many.yaml"}, other: command{"helm", "diff2", "batch", "one.yaml"},
		prepare: func() (err error) {
			l.repository = httptest.NewServer(http.FileServer(http.Dir(filepath.Join(l.dir, "repository"))))
			var releases []string
			for i := range count {
				name := fmt.Sprint("chart-", i)
				releases = append(releases, fmt.Sprintf("  - {name: %[1]s, namespace: default, chart: large/%[1]s, version: 1.0.0}\n", name))
				err = errors.Join(err,
					l.write(name+"/Chart.yaml", "{apiVersion: v2, name: "+name+", version: 1.0.0}"),
					l.write(name+"/templates/settings.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: "+name+"}}"),
					l.run(command{"helm", "package", name, "--destination", "repository"}))
			}
			return errors.Join(err,
				l.write("repository/index.yaml", largeIndex()), l.run(command{"helm", "repo", "add", "large", l.repository.URL}),
				l.write("many.yaml", "releases:\n"+strings.Join(releases, "")), l.write("one.yaml", "releases:\n"+releases[0]))
		},
	}
}

func largeIndex() string {
	const entry = `  - apiVersion: v2
    name: chart-%[1]d
    version: 1.0.%[2]d
    appVersion: 2.0.%[2]d
    description: One of very many charts, with a sentence that says what it is for
    keywords: [database, cache, queue]
    maintainers: [{name: Platform, url: "https://example.com"}]
    urls: [chart-%[1]d-1.0.%[2]d.tgz]
`
	var index strings.Builder
	index.WriteString("apiVersion: v1\nentries:\n")
	for chart := 0; index.Len() < indexBytes; chart++ {
		fmt.Fprintf(&index, "  chart-%d:\n", chart)
		for version := range 200 {
			fmt.Fprintf(&index, entry, chart, version)
		}
	}
	return index.String()
}
