package report_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/output/report"
)

// FuzzPageOf sees to it that a run finds its own comments, and never another's.
func FuzzPageOf(f *testing.F) {
	f.Add("prod", "prod/eu", uint8(2), "<!-- helm-diff2:prod page 2 -->\r\ntext")
	f.Add("", "page", uint8(0), "> <!-- helm-diff2 -->")
	f.Fuzz(func(t *testing.T, name, other string, later uint8, text string) {
		if !report.ValidMarker(name) || !report.ValidMarker(other) {
			return
		}
		page := 1 + int(later)
		comment := report.Marker(name, page) + "\n" + text
		require.Equal(t, page, report.PageOf(comment, name))
		require.Equal(t, name == other, report.PageOf(comment, other) > 0)
		if found := report.PageOf(text, name); found > 0 {
			require.True(t, strings.HasPrefix(strings.TrimSpace(text), report.Marker(name, found)))
		}
	})
}
