package flux

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkRead reads one side of 500 releases, in the layouts that repositories have.
func BenchmarkRead(b *testing.B) {
	const values = "values: {replicas: 2, image: {repository: example.com/web, tag: '1.0'}, ingress: {enabled: true, host: 'web.${DOMAIN}'}}"
	const post = "postBuild: {substitute: {DOMAIN: example.com}}"
	flat, folders, nested := files{"cluster/apps.yaml": applying("apps", post)}, files{"cluster/apps.yaml": applying("apps", post)}, files{}
	nested["cluster/apps.yaml"] = applying("apps", `patches: [{target: {kind: Kustomization}, patch: '{apiVersion: v1, kind: any, metadata: {name: any}, spec: {prune: true}}'}]`)
	folders["apps/kustomization.yaml"] = "resources:\n"
	for i := range 500 {
		name := fmt.Sprint("web-", i)
		flat["apps/"+name+".yaml"] = releasing(name, values)
		folders["apps/kustomization.yaml"] += "- " + name + "\n"
		folders["apps/"+name+"/kustomization.yaml"], folders["apps/"+name+"/release.yaml"] = "namespace: flux-system\nresources: [release.yaml]\n", releasing(name, values)
		nested["apps/"+name+".yaml"] = applying(name, "targetNamespace: flux-system, "+post)
		nested[name+"/kustomization.yaml"], nested[name+"/release.yaml"] = "resources: [release.yaml]\n", releasing(name, values)
	}
	for name, layout := range map[string]files{"flat": flat, "folders": folders, "nested": nested} {
		b.Run(name, func(b *testing.B) {
			b.Chdir(layout.with(files{"cluster/charts.yaml": chartRepository()}).write(b))
			for b.Loop() {
				all, err := readIn(b, nil)
				require.NoError(b, err)
				require.NoError(b, all[len(all)-1].Unrenderable)
				require.Greater(b, len(all), 500)
			}
		})
	}
}
