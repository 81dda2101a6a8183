package run

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func TestNoFixDeletesAnOrphanThatAnotherMemberDeploys(t *testing.T) {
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
		b := batch{members: make([]Member, 2), clusters: []int{0, c.cluster}}
		b.members[1].Namespace, b.members[1].Name = "shop", "new"
		prepared, results := make([]preparation, 2), make([]Result, 2)
		prepared[1].sides.to.Objects = []*manifest.Object{{Kind: "PersistentVolumeClaim", Namespace: "shop", Name: c.object}}
		orphan := &plan.Object{APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: "shop", Name: "data"}
		results[0].Release.Findings = []plan.Finding{{Code: plan.Orphaned, Object: orphan, Fix: deletion}}
		b.spareTakenOver(prepared, results)
		assert.Equal(t, c.fix, results[0].Release.Findings[0].Fix, name)
	}
}
