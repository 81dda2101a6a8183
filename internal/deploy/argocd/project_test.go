package argocd

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
)

func project(t *testing.T, spec string) (p *Project) {
	require.NoError(t, yaml.Unmarshal([]byte(spec), &p))
	return p
}

func TestPermittedRepositories(t *testing.T) {
	for patterns, permitted := range map[string]bool{
		"'*'": true, "": false, "git@Git.example.com:team/shop.git": true, "'ssh://git@git.example.com/team/*'": true, "'git@git.example.com:*'": false,
		"'https://git.example.com/team/shop'": false, "'*', '!git@git.example.com:team/**'": false, "'!https://other.example.com/**'": true,
	} {
		assert.Equal(t, permitted, project(t, "sourceRepos: ["+patterns+"]").permitsSource("git@git.example.com:team/shop"), patterns)
	}
}

func TestPermittedDestinations(t *testing.T) {
	for patterns, permitted := range map[string]bool{
		"{server: '*', namespace: 'sh*'}": true, "{server: '*', namespace: other}": false, "{server: 'https://other', namespace: '*'}": false,
		"{server: '*', namespace: '*'}, {server: '*', namespace: '!shop'}": false, "{server: '*', namespace: '!kube-*'}": true,
		// The name of the cluster is not known.
		"{name: prod, namespace: shop}": true,
	} {
		assert.Equal(t, permitted, project(t, "destinations: ["+patterns+"]").permitsDestination(Destination{Server: "https://prod", Namespace: "shop"}), patterns)
	}
}

func TestPermittedKinds(t *testing.T) {
	objects := pt.Side(t, object("Secret", "a", ""), object("Namespace", "team-a", ""), pt.Gadget).Objects
	for spec, refused := range map[string][]string{
		"": {"Namespace"}, "clusterResourceWhitelist: [{group: '', kind: Namespace, name: 'team-*'}]": nil,
		"clusterResourceWhitelist: [{group: '*', kind: '*'}]\nnamespaceResourceBlacklist: [{group: '', kind: Secret}]": {"Secret"},
		"namespaceResourceWhitelist: [{group: '', kind: '*'}]":                                                         {"Namespace", "Gadget.example.com"},
		// No CRD tells whether a Gadget has a namespace.
		"namespaceResourceWhitelist: []\nclusterResourceWhitelist: [{group: example.com, kind: Gadget}]": {"Secret", "Namespace"},
	} {
		var got []string
		for _, object := range objects {
			if _, name := project(t, "destinations: [{server: '*', namespace: '*'}]\n"+spec).refuses(object, Destination{}); name != "" {
				got = append(got, name)
			}
		}
		assert.Equal(t, refused, got, spec)
	}
}

func TestSyncWindows(t *testing.T) {
	noon := time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)
	shop := Application{Name: "shop", Automated: &Automated{}, Destination: Destination{Namespace: "prod"}}
	const on, off, all = "schedule: '0 11 * * *', duration: 2h, ", "schedule: '0 22 * * *', duration: 2h, ", "applications: ['*']"
	for windows, closed := range map[string]bool{
		"{kind: deny, " + on + all + "}": true, "{kind: deny, " + off + all + "}": false, "{kind: allow, " + off + all + "}": true,
		"{kind: allow, " + off + all + "}, {kind: allow, " + on + all + "}":                  false,
		"{kind: allow, " + on + all + "}, {kind: deny, " + on + "namespaces: [prod]}":        true,
		"{kind: deny, " + on + "applications: [web], namespaces: [prod], andOperator: true}": false,
	} {
		_, isClosed := project(t, "syncWindows: ["+windows+"]").closedWindow(shop, noon)
		assert.Equal(t, closed, isClosed, windows)
	}
}

func TestExcludedKinds(t *testing.T) {
	secret := pt.Side(t, object("Secret", "a", "")).Objects[0]
	for filter, excluded := range map[string]bool{
		"exclusions: [{apiGroups: ['*'], kinds: [Secret]}]": true, "exclusions: [{kinds: [Secret], clusters: ['https://other']}]": false,
		"inclusions: [{kinds: [ConfigMap]}]": true, "inclusions: [{apiGroups: ['']}]": false,
	} {
		a := Application{Destination: Destination{Server: "https://prod"}}
		require.NoError(t, yaml.Unmarshal([]byte(filter), &a.Filter))
		assert.Equal(t, excluded, a.excludes(secret), filter)
	}
}
