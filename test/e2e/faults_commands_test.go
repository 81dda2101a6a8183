package e2e

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/output/forge/forgetest"
	"github.com/helm-diff2/helm-diff2/plan"
)

const (
	// pinnedColour takes its parameter from the cluster.
	pinnedColour = `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: colour}, spec: {
  paramKind: {apiVersion: v1, kind: ConfigMap}, validations: [{expression: "object.metadata.name != 'config' || object.data.colour == params.data.colour"}],
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [configmaps]}]}}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: colour}, spec: {
  policyName: colour, validationActions: [Deny], paramRef: {name: outside, namespace: "@NS@", parameterNotFoundAction: Allow}}}`

	// ownKustomization builds the folder that it lies in, under a name that no other test has.
	ownKustomization = `{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: own, namespace: "@NS@"}, spec: {
  path: ./cluster, prune: true, targetNamespace: "@NS@", sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system},
  postBuild: {substituteFrom: [{kind: ConfigMap, name: outside, optional: true}, {kind: Secret, name: outside, optional: true}]}}}`
	ownHelmRelease = `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: r}, spec: {
  chart: {spec: {chart: ./new, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}},
  valuesFrom: [{kind: Secret, name: outside, valuesKey: word, targetPath: word, optional: true}]}}`
	ownApplication = `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: "@NS@", namespace: argocd}, spec: {
  destination: {name: in-cluster, namespace: "@NS@"}, syncPolicy: {automated: {prune: true}},
  source: {repoURL: "https://git.example.com/fleet", path: new, helm: {releaseName: r}}}}`

	ofFlux   = "batch --flux cluster --crds-from flux-crds.yaml"
	ofArgoCD = "batch --argocd apps --source https://git.example.com/fleet=."
)

// declareForGitOps has Flux and Argo CD deploy the chart new as the release r.
func (u *user) declareForGitOps() {
	crd := func(group, version, kind string) string {
		return edit(definition, "widgets", strings.ToLower(kind)+"s", "Widget", kind, "@NS@.example.com", group+".toolkit.fluxcd.io", "name: v1", "name: "+version,
			"properties: {size: {type: integer}}", "x-kubernetes-preserve-unknown-fields: true")
	}
	u.write("flux-crds.yaml", crd("kustomize", "v1", "Kustomization")+"\n---\n"+crd("helm", "v2", "HelmRelease"))
	u.write("cluster/own.yaml", ownKustomization)
	u.write("cluster/release.yaml", ownHelmRelease)
	u.write("apps/own.yaml", ownApplication)
}

// TestFaultsOfEveryCommand spoils each request with a 403 and with one other fault; DIFF2_EVERY_FAULT=1 tries all.
// In each case some read has something to find, so that a failure which is taken for "absent" changes the plan.
func TestFaultsOfEveryCommand(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm4).with("HELM_DIFF_PLAN_KEY=0123456789abcdef0123456789abcdef")
	u.chart("first", deployment, edit(configMap, "blue", "red"))
	u.chart("old", deployment, configMap, claim)
	u.chart("new", edit(deployment, "web:1", "web:2", "{name: A, value: a}", "{name: B, valueFrom: {secretKeyRef: {name: outside, key: word}}}"),
		edit(configMap, "blue", `green{{ .Values.word | default "" | len }}`))
	u.write("policy.yaml", pinnedColour)
	u.write("list.yaml", "releases: [{name: r, chart: ./new}, {name: gone, installed: false}]")
	u.declareForGitOps()
	u.declareForTerraform("a-first-word", "a-second-word")
	u.write("cluster/plain.yaml", `{apiVersion: v1, kind: ConfigMap, metadata: {name: plain}, data: {colour: "${colour:=none}"}}`)
	u.chart("gone", extraMap)
	u.chart("served", service)
	u.script(`helm install r first; helm upgrade r old; helm install gone gone; helm install served served
kubectl create ingress outside --rule '/=web:80'
kubectl create configmap outside --from-literal colour=blue; kubectl create secret generic outside --from-literal word=some-long-word
for name in plain pruned; do kubectl create configmap $name --from-literal colour=blue; done
kubectl label configmap plain pruned kustomize.toolkit.fluxcd.io/name=own kustomize.toolkit.fluxcd.io/namespace=$NS
kubectl annotate configmap config argocd.argoproj.io/tracking-id=$NS:/ConfigMap:$NS/config
kubectl annotate configmap pruned argocd.argoproj.io/tracking-id=$NS:/ConfigMap:$NS/pruned
kubectl annotate deployment web argocd.argoproj.io/tracking-id=$NS:apps/Deployment:$NS/web
helm diff2 upgrade r new --output-file plan=reviewed.json`)

	for line, status := range map[string]int{
		"rollback r 1 --three-way-merge --fail-on warning":               3,
		"uninstall r --check-permissions":                                2,
		"upgrade r new --check-permissions --target-kube-version 1.36":   2,
		"upgrade r new --policy policy.yaml --fail-on policy":            3,
		"upgrade r new --expect reviewed.json":                           2,
		"upgrade r new --expect reviewed.json --set word=another-secret": 3,
		"batch list.yaml":                  2,
		ofFlux:                             2,
		ofArgoCD:                           2,
		ofTerraform + " --fail-on blocker": 2,
		"batch --target listed --max-impact images": 3,
		"uninstall served --fail-on broken-route":   3,
	} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			spoilEachRequest(t, u, strings.Fields("diff2 "+line+" --detailed-exitcode --output plan"), status)
		})
	}
}

func spoilEachRequest(t *testing.T, u *user, words []string, status int) {
	run := func(t *testing.T, choose func(request string) fault, more ...string) result {
		trying := *u
		trying.t = t
		return trying.proxied(func(request string) fault {
			assert.Regexp(t, `^GET |^(POST|PUT|PATCH) .*dryRun=All`, request, "this is a write")
			return choose(request)
		}).run(slices.Concat(words, more)...)
	}
	var seen sync.Map
	right := run(t, func(request string) fault { seen.Store(request, true); return nil })
	require.Equal(t, status, right.status, right)
	every := os.Getenv("DIFF2_EVERY_FAULT") != ""
	// What Flux and Argo CD track is looked for in every kind, those of other tests too.
	listsAllNamespaces, holdsOurs := regexp.MustCompile(`^GET /(api|apis/[^/]+)/v[^/]+/[a-z]+(\?|$)`), regexp.MustCompile(`/(configmaps|deployments|secrets|.*policies)\b`)
	var requests []string
	for key := range seen.Range {
		request, _ := key.(string)
		if !listsAllNamespaces.MatchString(request) || holdsOurs.MatchString(request) {
			requests = append(requests, request)
		}
	}
	slices.Sort(requests)
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(faults())), func(kind string) bool { return kind == "403" })
	for i, request := range requests {
		kinds := []string{"403", others[i%len(others)]}
		if every {
			kinds = append(kinds[:1], others...)
		}
		for _, kind := range kinds {
			t.Run(kind+"/"+strings.ReplaceAll(request, "/", "_"), func(t *testing.T) {
				t.Parallel()
				got := run(t, strike(request, kind), "--timeout", timeoutUnder(kind))
				assertSound(t, right, got, kind == "403")
			})
		}
	}
}

// strike spoils one request.
func strike(request, kind string) func(string) fault {
	var struck atomic.Bool
	// These two are tried again, ten times a second apart, so they strike once.
	once := kind == "429" || kind == "reset"
	return func(this string) fault {
		if this != request {
			return nil
		}
		if struck.Swap(true) && once {
			return nil
		}
		return faults()[kind]
	}
}

func timeoutUnder(kind string) string {
	if kind == "stall" {
		return "1s"
	}
	return "1m"
}

// assertSound takes an error, or the right answer. Where a right is missing, it also takes one that says what it could not check.
func assertSound(t *testing.T, right, got result, forbidden bool) {
	if got.status == 1 {
		assert.Contains(t, got.stderr, "Error", got)
		return
	}
	want, wantUnchecked := answerOf(t, right)
	answer, unchecked := answerOf(t, got)
	if slices.Equal(want, answer) {
		assert.Equal(t, right.status, got.status, got)
		return
	}
	// Without the uid of kube-system, the proxy passes for another cluster.
	refusedToDeploy := got.status == 3 && strings.Contains(got.stdout, string(plan.PlanDiffers))
	saysSo := slices.ContainsFunc(unchecked, func(note string) bool { return !slices.Contains(wantUnchecked, note) })
	if excused := forbidden && (saysSo || refusedToDeploy); !excused {
		assert.Equal(t, want, answer, "exit %d, not checked: %q", got.status, unchecked)
	}
}

// answerOf returns the changes, blockers and warnings of a plan, and what it has not checked.
func answerOf(t *testing.T, r result) (answer, unchecked []string) {
	read, err := plan.Read(strings.NewReader(r.stdout))
	require.NoError(t, err, r)
	for _, release := range read.Releases {
		answer = append(answer, release.Name+" "+string(release.Operation)+" "+string(release.Status))
		for _, change := range release.Changes {
			answer = append(answer, string(change.Action)+" "+change.Object.String()+" "+asJSON(change.After["data"]))
		}
		for _, finding := range release.Findings {
			if finding.Code == plan.NotChecked {
				unchecked = append(unchecked, finding.Message)
			} else if finding.Severity != plan.Note {
				answer = append(answer, string(finding.Severity)+" "+string(finding.Code))
			}
		}
	}
	return answer, unchecked
}

func TestBaseAsksNoCluster(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm4)
	u.chart("new", configMap)
	u.write("list.yaml", "releases: [{name: r, chart: ./new}]")
	u.write("helmfile.yaml", "releases: [{name: r, chart: ./new, set: [{name: a, value: b}]}]")
	u.write("policy.yaml", pinnedColour)
	u.declareForGitOps()
	u.chart("old", configMap)
	u.declareForTerraform("a-first-word", "a-second-word")
	u.commit()
	u.chart("new", edit(configMap, "blue", `x{{ len (lookup "v1" "Secret" "" "") }}`))
	u.script("sed -i s/1.0.0/1.0.1/ new/Chart.yaml")
	u = u.proxied(func(request string) fault {
		t.Errorf("--base has sent %s", request)
		return faults()["500"]
	})
	for _, line := range []string{"local new", "batch list.yaml", "batch --helmfile helmfile.yaml", ofFlux, ofArgoCD, ofTerraform, ofCharts, ofSettings} {
		u.expect(2, strings.Fields("diff2 "+line+" --base main --policy policy.yaml --kube-version 1.30 --target-kube-version 1.34 --detailed-exitcode")...)
	}
}

func TestCommentTellsOfAFault(t *testing.T) {
	t.Parallel()
	server := forgetest.GitHub(t)
	u := inGitHubJob(newUser(t, world.helm4), server, "acme/shop")
	u.chart("new", configMap)
	u.declareForGitOps()
	u.commit()
	u = u.proxied(func(request string) fault {
		if strings.Contains(request, "/configmaps") {
			return faults()["500"]
		}
		return nil
	})
	for _, line := range []string{"upgrade r new --install", ofFlux, ofArgoCD} {
		marker := strings.Fields(line)[2]
		u.expect(1, strings.Fields("diff2 "+line+" --detailed-exitcode --comment --marker "+marker)...)
		comments := server.By(server.Author)
		assert.Regexp(t, "(?s)helm-diff2:"+marker+".*injected", comments[len(comments)-1])
	}
}
