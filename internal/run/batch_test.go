package run

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func TestBatchWithNothingDeployed(t *testing.T) {
	inProd := func(u *source.Unit) { u.Environment = "prod" }
	for name, c := range map[string]struct {
		releases []listed
		want     []string
	}{
		"needs come first, and the rest stays in the order of the list": {
			[]listed{{name: "a", needs: []int{2}}, {name: "b"}, {name: "c"}},
			[]string{"c: install changed", "a: install changed", "b: install changed"},
		},
		"a chart sees the CRDs of what it needs, also through another": {
			[]listed{{name: "app", template: widgetIfServed, needs: []int{1}}, {name: "between", needs: []int{2}}, {name: "crds", template: widgetCRD}},
			[]string{"crds: install changed add=widgets.example.com", "between: install changed", "app: install changed add=one"},
		},
		"it does not see those of a release that only stands before it": {
			[]listed{{name: "crds", template: widgetCRD}, {name: "app", template: widgetIfServed}},
			[]string{"crds: install changed add=widgets.example.com", "app: install changed"},
		},
		"nor those of another environment": {
			[]listed{{name: "crds", template: widgetCRD, edit: inProd}, {name: "app", template: widgetIfServed, needs: []int{0}}},
			[]string{"crds: install changed add=widgets.example.com", "app: install changed"},
		},
		"a failure stops no other release": {
			[]listed{{name: "a", template: broken}, {name: "b", template: configMap("b", "1"), needs: []int{0}}},
			[]string{"a: upgrade error", "b: install changed add=b"},
		},
		"a release that is to go and is not there": {
			[]listed{{name: "a", absent: true}},
			[]string{"a: uninstall unchanged"},
		},
		"a name that no namespace can have": {
			[]listed{{name: "a", edit: func(u *source.Unit) { u.Namespace = "Shop" }}},
			[]string{"a: upgrade error"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			workIn(t)
			batch := source.Batch{Head: listOf(t, c.releases...)}
			for _, concurrency := range []int{1, 4} {
				done := 0
				options := BatchOptions{Concurrency: concurrency, Done: func(plan.Release) { done++ }}
				assert.Equal(t, c.want, summaries(t, planner(nil), batch, options))
				assert.Equal(t, len(c.releases), done)
			}
		})
	}
}

func TestNeedsWithACycle(t *testing.T) {
	workIn(t)
	head := listOf(t, listed{name: "a", needs: []int{1}}, listed{name: "b", needs: []int{2}}, listed{name: "c", needs: []int{1}})
	_, err := planner(nil).Batch(t.Context(), source.Batch{Head: head}, BatchOptions{Concurrency: 1})
	assert.Equal(t, &CycleError{Releases: []string{"shop/b", "shop/c", "shop/b"}}, err)
}

func TestBatchAgainstRecords(t *testing.T) {
	web := listed{name: "web", template: configMap("web", "1")}
	for name, c := range map[string]struct {
		releases []listed
		whole    bool
		want     []string
	}{
		"no change":              {[]listed{web}, true, []string{"web: upgrade unchanged"}},
		"an upgrade":             {[]listed{{name: "web", template: configMap("web", "2")}}, true, []string{"web: upgrade changed change=web"}},
		"an uninstall":           {[]listed{{name: "web", absent: true}}, true, []string{"web: uninstall changed remove=web"}},
		"an unlisted release":    {[]listed{{name: "db"}}, true, []string{"db: install changed !unlisted"}},
		"a selector may hide it": {[]listed{{name: "db"}}, false, []string{"db: install changed"}},
		"a new name": {
			[]listed{{name: "web", absent: true}, {name: "web2", chart: "web"}}, true,
			[]string{"web: uninstall changed remove=web", "web2: install changed !renamed"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			workIn(t)
			server := serve(t, revision{name: "web", chart: "web", number: 1, status: "deployed", manifest: web.template})
			head := listOf(t, c.releases...)
			for i := range head.Units {
				head.Units[i].Cluster, head.Units[i].Flags.DryRun = server, deploy.DryRunNone
			}
			assert.Equal(t, c.want, summaries(t, planner(nil), source.Batch{Head: head, Whole: c.whole}, BatchOptions{}))
		})
	}
}

func TestNoFixDeletesAnOrphanThatAnotherUnitDeploys(t *testing.T) {
	const deletion = "kubectl delete"
	for name, c := range map[string]struct {
		object  string
		cluster int
		fix     string
	}{
		"taken over":         {object: "data", fix: "# Do not delete it: shop/new now deploys it."},
		"another object":     {object: "logs", fix: deletion},
		"in another cluster": {object: "data", cluster: 1, fix: deletion},
	} {
		s := schedule{units: []source.Unit{{}, {Target: target("new")}}, clusters: []int{0, c.cluster}}
		prepared, results := make([]preparation, 2), make([]Result, 2)
		prepared[1].sides.to.Objects = []*manifest.Object{{Kind: "PersistentVolumeClaim", Namespace: "shop", Name: c.object}}
		orphan := &plan.Object{APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: "shop", Name: "data"}
		results[0].Release.Findings = []plan.Finding{{Code: plan.Orphaned, Object: orphan, Fix: deletion}}
		assert.Equal(t, c.fix, s.sparingTakenOver(prepared, results)[0].Release.Findings[0].Fix, name)
		assert.Equal(t, deletion, results[0].Release.Findings[0].Fix, name)
	}
}
