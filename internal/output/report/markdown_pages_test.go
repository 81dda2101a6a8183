package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/plan"
)

func TestPagesHoldWhatOneCommentCannot(t *testing.T) {
	long := func(mark string) map[string]any {
		items := make([]any, 400)
		for i := range items {
			items[i] = fmt.Sprint(mark, "-line-", i, ".")
		}
		return map[string]any{"spec": items}
	}
	p := plan.New(plan.Release{
		Name: "r", Status: plan.Blocked, Findings: []plan.Finding{{Code: plan.NotOwned, Severity: plan.Blocker, Message: "The first word."}},
		Changes: []plan.Change{changed("v1", "ConfigMap", "a", long("a"), long("b")), changed("apps/v1", "Deployment", "b", long("c"), long("d"))},
	})
	for _, size := range []int{MinSize, 3000, 10_000, 65536} {
		for _, most := range []int{1, 2, 200} {
			pages, err := Pages(p, Options{Context: -1, MaxSize: size, Marker: "prod", Commit: "0123abc"}, most)
			require.NoError(t, err)
			require.LessOrEqual(t, len(pages), most)
			assert.Contains(t, string(pages[0]), "The first word.")
			assert.Contains(t, string(pages[0]), "0123abc")
			all := ""
			for i, page := range pages {
				require.LessOrEqual(t, len(page), size)
				require.Equal(t, i+1, PageOf(string(page), "prod"))
				require.Zero(t, PageOf(string(page), ""))
				_, prose := outline(t, string(page), true)
				require.Equal(t, i+1 < len(pages), strings.Contains(prose, "Continued in the next"))
				all += string(page)
			}
			complete := strings.Count(all, "-line-") == 1600
			require.Equal(t, most == 200 || size == 65536, complete, "%d pages of %d", most, size)
			require.Equal(t, !complete, strings.Contains(string(pages[len(pages)-1]), "Left out to fit"))
		}
	}
}

func TestTheCommentOfAFailedRunSaysSo(t *testing.T) {
	pages, err := Pages(plan.New(plan.Release{Name: "r", Status: plan.Failed, Error: "no such chart"}), Options{MaxSize: MinSize}, 3)
	require.NoError(t, err)
	require.Len(t, pages, 1)
	assert.Regexp(t, "(?s)^<!-- helm-diff2 -->\n.*The run failed.*no such chart", string(pages[0]))
}
