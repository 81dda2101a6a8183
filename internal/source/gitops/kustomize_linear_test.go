package gitops

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// generated makes trees of kustomizations from pieces that are likely to meet.
type generated struct {
	*rand.Rand
	files fstest.MapFS
}

func (g generated) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generated) head() string {
	return g.pick("apiVersion: example.com/v1\nkind: Release", "apiVersion: example.com/v1\nkind: Release", "apiVersion: v1\nkind: ConfigMap",
		"apiVersion: apps/v1\nkind: Deployment", "apiVersion: v1\nkind: Namespace", "apiVersion: v1\nkind: ServiceAccount",
		g.pick("apiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding", "apiVersion: apiregistration.k8s.io/v1\nkind: APIService", "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole")) +
		"\nmetadata:\n  name: " + g.pick("a", "b", "c", "d", "e", "f") + "\n" + g.pick("", "", "  namespace: one\n", "  namespace: default\n")
}

func (g generated) body() string {
	return g.pick("", "", "  annotations: {}\n", "  annotations: {count: 1, ok: true}\n", "  labels: {tier: web}\n", "  labels:\n") +
		g.pick("", "subjects: [{kind: ServiceAccount, name: a}]\n") + "spec:\n  value: " +
		g.pick("1", `"1"`, "yes", "1.50", "010", "2020-01-02", "null", "", "{a: , b: 1}", "[1, 2]", "&x {a: 1}\n  other: {<<: *x, b: 2}", "1e3", "12345678901234567890",
			">\n    folded\n      deeper\n    text", "|\n    kept", "|+\n    kept\n", "|2\n      indented\n    less", "'é <&>'", "[a:b, 12:30]") + "\n"
}

func (g generated) patch(dir string, n int) string {
	target := g.pick("{kind: Release}", "{name: 'a|b'}", "{namespace: one}", "{namespace: two}", "{labelSelector: tier=web}", "{name: two}")
	file := fmt.Sprintf("patch%d.yaml", n)
	g.files[dir+"/"+file] = &fstest.MapFile{Data: []byte(g.pick(g.head()+g.body(), g.head()+g.body(), g.head()+"$patch: delete\n",
		"- {op: add, path: /spec/more, value: 1}\n", `[{"op": "add", "path": "/metadata/namespace", "value": "three"}]`, "- {op: replace, path: /metadata/name, value: z}\n"))}
	source := g.pick("path: "+file, fmt.Sprintf("patch: %q", g.files[dir+"/"+file].Data))
	if g.IntN(6) == 0 {
		return "- {" + source + "}\n"
	}
	return "- {" + source + ", target: " + target + "}\n"
}

func (g generated) folder(dir, kind string, depth int) {
	var resources []string
	for n := range 1 + g.IntN(2) {
		name := fmt.Sprintf("r%d", n)
		if depth > 0 && g.IntN(2) == 0 {
			g.folder(dir+"/"+name, "", depth-1)
		} else {
			g.files[dir+"/"+name] = &fstest.MapFile{Data: []byte(g.head() + g.body() + g.pick("", "---\n"+g.head()+g.body()))}
		}
		resources = append(resources, name)
	}
	text := kind + "resources: [" + strings.Join(resources, ", ") + "]\n" + g.pick("", "", "namespace: one\n", "namespace: two\n") +
		g.pick("", "", "labels: [{pairs: {tier: web, 'on': 'true', num: '1'}}]\n") + "patches:\n"
	for n := range g.IntN(3) {
		text += g.patch(dir, n)
	}
	if depth > 0 && g.IntN(4) == 0 {
		g.folder(dir+"/component", "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n", 0)
		text += "components: [component]\n"
	}
	g.files[dir+"/kustomization.yaml"] = &fstest.MapFile{Data: []byte(text)}
}

func TestLinearBuildsEqualKustomizes(t *testing.T) {
	const cases = 400
	compared, shared := 0, &Shared{}
	for seed := range uint64(cases) {
		g := generated{rand.New(rand.NewPCG(seed, 1)), fstest.MapFS{}}
		g.folder("top", "", 2)
		k := Kustomization{Files: g.files, Dir: "top", Shared: shared}
		got, err := newKustomizeFiles(t.Context(), k).buildLinear()
		if err != nil {
			continue
		}
		compared++
		nodes, err := newKustomizeFiles(t.Context(), k).run()
		require.NoError(t, err, "seed %d", seed)
		want, err := decodeNodes(nodes, true)
		require.NoError(t, err, "seed %d", seed)
		require.Equal(t, want, got, "seed %d", seed)
	}
	assert.Greater(t, compared, cases/5)
}
