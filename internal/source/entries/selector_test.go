package entries

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/plan"
)

func TestSelectedEntriesKeepWhatTheyNeed(t *testing.T) {
	var found sides
	var batch source.Batch
	for i, name := range []string{"other", "operator", "shop"} {
		object := plan.Object{Kind: "Application", Name: name}
		found.head = append(found.head, gitops.Entry{Object: object, Namespace: "prod", Labels: map[string]string{"team": name}})
		batch.Head.Units = append(batch.Head.Units, source.Unit{Target: source.Target{Name: name, DeclaredBy: &object}, Needs: [][]int{nil, nil, {1}}[i]})
	}
	narrow := func(flags ...string) (source.Batch, error) {
		selected, err := parseSelection(flags)
		require.NoError(t, err)
		return selected.narrow(batch, found)
	}
	narrowed, err := narrow("team=shop,namespace!=test", "name=none")
	require.NoError(t, err)
	units := narrowed.Head.Units
	require.Len(t, units, 2)
	assert.Equal(t, []any{"operator", true, "shop", false, []int{0}}, []any{units[0].Name, units[0].Unselected, units[1].Name, units[1].Unselected, units[1].Needs})

	_, err = narrow("kind=HelmRelease")
	require.ErrorContains(t, err, "no entry matches -l kind=HelmRelease")
	_, err = parseSelection([]string{"a=b=c"})
	require.Error(t, err)
}
