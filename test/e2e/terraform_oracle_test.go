package e2e

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// TestTerraformOracle holds the plans of --terraform against the real `tofu apply`. scripts/test-terraform runs it.
// Ten cases share a configuration, each in a module and in namespaces of its own, and the two providers take turns.
func TestTerraformOracle(t *testing.T) {
	t.Parallel()
	if os.Getenv("DIFF2_TOFU") == "" {
		t.Skip("scripts/test-terraform runs this")
	}
	const together = 10
	number, _ := strconv.Atoi(os.Getenv("DIFF2_TERRAFORM_CASES"))
	first, _ := strconv.Atoi(os.Getenv("DIFF2_TERRAFORM_SEED"))
	require.Positive(t, number)
	for start := first - first%together; start < first+number; start += together {
		provider := 3 - start/together%2
		t.Run(fmt.Sprint("provider", provider), func(t *testing.T) {
			t.Parallel()
			s := stack{user: newUser(t, world.helm4).with("CHECKPOINT_DISABLE=1", "KUBE_CONFIG_PATH="+world.kubeconfig)}
			for seed := max(start, first); seed < min(start+together, first+number); seed++ {
				s.cases = append(s.cases, newTerraformCase(seed, provider, s.namespace))
			}
			s.arrange(os.Getenv(fmt.Sprint("DIFF2_PROVIDER", provider)))
			s.judge()
		})
	}
}

// stack is one root module.
type stack struct {
	*user
	cases []*terraformCase
}

func (s stack) tofu(words ...string) string {
	return s.must(append([]string{os.Getenv("DIFF2_TOFU")}, words...)...)
}

func (s stack) configure(isLast bool) {
	modules, imports := tree{}, []tree{}
	for _, c := range s.cases {
		modules[c.module()] = tree{"source": "./" + c.module()}
		for name, text := range c.files(isLast) {
			s.write(c.module()+"/"+name, text)
		}
		if isLast && c.story == "import" {
			imports = append(imports, tree{"to": c.address(), "id": c.namespace + "/web"})
		}
	}
	s.write("main.tf.json", asJSON(tree{"terraform": helmProviderSource(), "module": modules, "import": imports}))
}

// arrange applies and commits the first configuration, and leaves the plan of the last in plan.json.
func (s stack) arrange(plugins string) {
	s.configure(false)
	s.tofu("init", "-plugin-dir", plugins)
	s.tofu("apply", "-auto-approve", "-no-color")
	s.script("git init -q -b main; git add case*; git -c user.name=a -c user.email=a@example.com commit -qm first")
	forget, planning := []string{"state", "rm"}, []string{"plan", "-no-color", "-out", "plan"}
	for _, c := range s.cases {
		if c.leavesState() {
			forget = append(forget, c.address())
		} else if c.story == "replace" {
			planning = append(planning, "-replace", c.address())
		}
	}
	if len(forget) > 2 {
		s.tofu(forget...)
	}
	s.configure(true)
	s.tofu(planning...)
	s.write("plan.json", s.tofu("show", "-json", "plan"))
}

func (s stack) judge() {
	batch := []string{"diff2", "batch", "--terraform", "plan.json", "--fail-on", "blocker", "--output", "plan"}
	inCluster := s.releasesOf(s.runOnce(append(batch, "--show-secrets")...))
	offline := s.releasesOf(s.runOnce(append(batch, "--show-secrets", "--base", "main")...))
	for _, mode := range []string{"--dry-run=server", "--dry-run=client"} {
		assert.Empty(s.t, regexp.MustCompile(canary+`.{0,16}`).FindAllString(s.runOnce(append(batch, mode)...).String(), -1), mode)
	}

	before := map[int]deployedCase{}
	for _, c := range s.cases {
		before[c.seed] = s.deployed(c)
	}
	failures := failuresIn(s.runOnce(os.Getenv("DIFF2_TOFU"), "apply", "-json", "plan").stdout)
	require.Empty(s.t, failures[""])
	for _, c := range s.cases {
		after := s.deployed(c)
		s.t.Run(fmt.Sprint(c.seed, "-", c.story), func(t *testing.T) {
			defer func() {
				if t.Failed() {
					t.Logf("before %s\nafter %s\n%s", asJSON(c.before), asJSON(c.after), asJSON(c.findings(inCluster)))
				}
			}()
			c.judge(t, c.own(inCluster), c.own(offline), before[c.seed], after, failures[c.module()])
		})
	}
}

// failuresIn returns the errors of an apply by module. Terraform's complaint that the provider's result is not what that
// had planned comes when the release is deployed.
func failuresIn(log string) map[string]string {
	failures := map[string]string{}
	for line := range strings.Lines(log) {
		var event struct {
			Diagnostic struct{ Severity, Summary, Detail string }
		}
		if json.Unmarshal([]byte(line), &event) == nil && event.Diagnostic.Severity == "error" && !strings.Contains(event.Diagnostic.Summary, "inconsistent result") {
			failures[regexp.MustCompile(`case\d+`).FindString(line)] += event.Diagnostic.Summary + ": " + event.Diagnostic.Detail + "\n"
		}
	}
	return failures
}

// deployedCase is what a case has in the cluster.
type deployedCase struct {
	// objects are those of the deployed revisions, by release, kind and name. claims are the UIDs of those that are not being deleted.
	objects map[string]tree
	claims  []string
}

func (s stack) deployed(c *terraformCase) deployedCase {
	found := deployedCase{objects: map[string]tree{}}
	for _, namespace := range []string{c.namespace, c.namespace + "-b"} {
		claims, err := world.client.Resource(schema.GroupVersionResource{Version: "v1", Resource: "persistentvolumeclaims"}).Namespace(namespace).List(s.t.Context(), metav1.ListOptions{})
		require.NoError(s.t, err)
		for _, claim := range claims.Items {
			if claim.GetDeletionTimestamp() == nil {
				found.claims = append(found.claims, string(claim.GetUID()))
			}
		}
		records, err := world.client.Resource(schema.GroupVersionResource{Version: "v1", Resource: "secrets"}).Namespace(namespace).List(s.t.Context(), metav1.ListOptions{LabelSelector: "status=deployed"})
		require.NoError(s.t, err)
		for _, record := range records.Items {
			for _, object := range s.manifestOf(record.Object) {
				found.objects[namespace+"/"+record.GetLabels()["name"]+" "+object.Kind+" "+object.Name] = object.Fields()
			}
		}
	}
	return found
}

func (s stack) manifestOf(record tree) []*manifest.Object {
	encoded := strings.NewReader(fieldpath.Get[string](record, "data", "release"))
	unpacked, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, base64.NewDecoder(base64.StdEncoding, encoded)))
	require.NoError(s.t, err)
	var release struct{ Manifest string }
	require.NoError(s.t, json.NewDecoder(unpacked).Decode(&release))
	objects, err := manifest.Parse(release.Manifest, manifest.Options{})
	require.NoError(s.t, err)
	return objects
}

func (c *terraformCase) own(releases []plan.Release) []plan.Release {
	return slices.DeleteFunc(slices.Clone(releases), func(r plan.Release) bool { return strings.TrimSuffix(r.Namespace, "-b") != c.namespace })
}

func (c *terraformCase) findings(releases []plan.Release) (findings []plan.Finding) {
	for _, release := range c.own(releases) {
		findings = append(findings, release.Findings...)
	}
	return findings
}

func (c *terraformCase) judge(t *testing.T, planned, offline []plan.Release, before, after deployedCase, failure string) {
	require.NotEmpty(t, planned)
	for _, release := range slices.Concat(planned, offline) {
		require.Empty(t, release.Error)
	}
	has := func(code plan.Code, severity plan.Severity) bool {
		return slices.ContainsFunc(c.findings(planned), func(f plan.Finding) bool { return f.Code == code && f.Severity == severity })
	}
	status, hasPlaceholders := plan.New(planned...).Status(), c.late || c.after["set_wo"] != nil
	t.Log(status, cmp.Or(failure, "applied"))
	if c.late {
		assert.True(t, has(plan.NotChecked, plan.Note))
		assert.NotEqual(t, plan.Unchanged, status)
	}
	if failure != "" {
		// What a placeholder may have caused is a warning, and a namespace that another resource may bring is a note.
		foreseen := has(plan.ImmutableField, plan.Warning) || has(plan.Rejected, plan.Warning) || c.late && strings.Contains(failure, "namespaces")
		require.True(t, status == plan.Blocked || hasPlaceholders && foreseen, "the apply fails: %s", failure)
		return
	}
	require.NotEqual(t, plan.Blocked, status, "the apply succeeds")
	assert.Equal(t, spelled(after.objects), spelled(applied(before.objects, planned)))
	isLost := func(claim string) bool { return !slices.Contains(after.claims, claim) }
	assert.Equal(t, slices.ContainsFunc(before.claims, isLost), has(plan.DataLoss, plan.Warning), "data-loss")
	if c.story == "keep" {
		assert.Equal(t, c.edited && !c.raised, has(plan.NotApplied, plan.Warning), "not-applied")
	}
	// With no cluster, nothing tells of a release that the state lacks, of what lookup finds, or of the revision.
	if c.story != "forgotten" && c.before["set_wo"] == nil {
		expected, got := maps.Clone(after.objects), applied(before.objects, offline)
		for _, objects := range []map[string]tree{expected, got} {
			maps.DeleteFunc(objects, func(name string, _ tree) bool { return strings.HasSuffix(name, "-facts") })
		}
		assert.Equal(t, spelled(expected), spelled(got), "with no cluster")
	}
}

// applied returns the objects with the changes of these plans.
func applied(objects map[string]tree, releases []plan.Release) map[string]tree {
	objects = maps.Clone(objects)
	for _, release := range releases {
		if release.Environment == "destroyed last" {
			// It may take with it what an upgrade before it has added.
			maps.DeleteFunc(objects, func(name string, _ tree) bool { return strings.HasPrefix(name, release.Namespace+"/"+release.Name+" ") })
		}
		for _, change := range release.Changes {
			name := release.Namespace + "/" + release.Name + " " + change.Kind + " " + change.Name
			if delete(objects, name); change.After != nil && !change.Hook {
				objects[name] = change.After
			}
		}
	}
	return objects
}

// spelled has a line for each object, with one word for a placeholder and for the value that it stands for.
func spelled(objects map[string]tree) string {
	var text bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(objects)) {
		fmt.Fprintln(&text, name, asJSON(objects[name]))
	}
	return regexp.MustCompile(`known-after-apply|arrived|write-only-\d|`+canary+`wo[\d-]+\.`).ReplaceAllString(text.String(), "LATER")
}
