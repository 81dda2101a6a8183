package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

// TestOracle asks for a plan, runs the real upgrade, rollback or uninstall, and compares, for generated charts,
// drift, quotas and rights.
// DIFF2_ORACLE_CASES sets the number of cases for each apply method, and DIFF2_ORACLE_SEED the first seed.
func TestOracle(t *testing.T) {
	t.Parallel()
	cases, first := 15, 0
	if number, err := strconv.Atoi(os.Getenv("DIFF2_ORACLE_CASES")); err == nil {
		cases = number
	}
	if number, err := strconv.Atoi(os.Getenv("DIFF2_ORACLE_SEED")); err == nil {
		first = number
	}
	for number, method := range []string{"helm3", "client-side", "server-side"} {
		for seed := first; seed < first+cases; seed++ {
			t.Run(fmt.Sprintf("%s/%d", method, seed), func(t *testing.T) {
				t.Parallel()
				helm := world.helm4
				if method == "helm3" {
					helm = world.helm3
				}
				c := oracleCase{user: newUser(t, helm), random: rand.New(rand.NewPCG(uint64(seed), uint64(number))), stored: map[string]tree{}}
				c.judge(c.arrange(method))
			})
		}
	}
}

// otherManager makes every write that is not Helm's.
const otherManager = "someone"

type oracleCase struct {
	*user
	random *rand.Rand
	story  []string
	// stored is the chart that Helm starts from, by kind and name.
	stored map[string]tree
	// sharesName says that a hook and another object are one in the cluster.
	sharesName bool
}

func (c *oracleCase) chance(oneIn int) bool { return c.random.IntN(oneIn) == 0 }

// arrange writes both charts, installs the old one, lets the cluster drift, and returns the command to plan and to run.
func (c *oracleCase) arrange(method string) []string {
	var before, after []string
	var afterInstall []func()
	all, nodePorts, upgraded := allSpecies(), []any{freePort(), freePort()}, map[string]tree{}
	// Objects of one kind are the likeliest to get in each other's way.
	crowded := c.chance(4)
	if crowded {
		all = slices.DeleteFunc(all, func(s species) bool { return s.kind != "Service" && s.kind != "ConfigMap" })
	}
	for i := range 1 + c.random.IntN(4) {
		s, g, name := all[c.random.IntN(len(all))], &genes{random: c.random, nodePorts: nodePorts}, fmt.Sprintf("o%d", i)
		if s.kind == "ConfigMap" && c.chance(5) {
			hook := asJSON(hookSpecies().object(name, &genes{random: c.random}))
			after, c.sharesName = append(after, hook), true
		}
		old := s.object(name, g)
		next, drifted := s.object(name, g.mutated(c.random.IntN(4))), s.object(name, g.mutated(1+c.random.IntN(3)))
		switch c.random.IntN(12) {
		case 0, 1:
			after, upgraded[s.kind+" "+name] = append(after, asJSON(next)), next
			if c.chance(2) {
				afterInstall = append(afterInstall, func() { c.createByHand(s, drifted) })
			}
			continue
		case 2:
			next = nil
		case 3:
			next = s.object(name+"-renamed", g)
		}
		before, c.stored[s.kind+" "+name] = append(before, asJSON(old)), old
		if next != nil {
			after, upgraded[s.kind+" "+fieldpath.Get[string](next, "metadata", "name")] = append(after, asJSON(next)), next
		}
		// The server keeps an emptied list of a custom resource only at the second of two equal applies,
		// and a dry-run cannot follow another.
		if next != nil && c.chance(40) && s.kind != "Gadget" {
			after = append(after, asJSON(next))
		}
		if c.chance(2) {
			afterInstall = append(afterInstall, func() { c.drift(s, old, drifted) })
		}
	}
	c.chart("old", before...)
	c.chart("new", after...)
	installFlags, flags := c.flags(method)
	c.story = append(c.story, "old: "+strings.Join(before, "\n     "), "new: "+strings.Join(after, "\n     "))
	command := slices.Concat([]string{"upgrade", "r", "new", "--install"}, flags)
	if c.chance(5) {
		command = append(command, "--take-ownership")
	}
	// An install or an upgrade that fails leaves a state that is as well worth planning from.
	if !c.chance(10) && c.helmLeavesRecord("install", slices.Concat([]string{"r", "old"}, installFlags), 1) {
		switch c.random.IntN(8) {
		case 0:
			command = []string{"uninstall", "r"}
		case 1, 2:
			if c.helmLeavesRecord("upgrade", slices.Concat([]string{"r", "new"}, flags), 2) {
				command, c.stored = slices.Concat([]string{"rollback", "r", "1"}, flags), upgraded
			}
		}
	}
	for _, act := range afterInstall {
		act()
	}
	if c.chance(5) {
		c.limitByQuota()
	}
	if c.chance(5) {
		command = append(command, "--kube-as-user", c.restrictUser())
	}
	return command
}

func (c *oracleCase) helmLeavesRecord(command string, arguments []string, revision int) bool {
	done := c.run(slices.Concat([]string{"helm", command}, arguments)...)
	c.story = append(c.story, fmt.Sprintf("%s %s: exit %d %s", command, arguments, done.status, done.stderr))
	_, err := c.objectsOf(speciesOf("Secret"), tree{"apiVersion": "v1"}).Get(c.t.Context(), fmt.Sprint("sh.helm.release.v1.r.v", revision), metav1.GetOptions{})
	return err == nil
}

func (c *oracleCase) flags(method string) (install, upgrade []string) {
	switch method {
	case "client-side":
		if upgrade = []string{"--server-side=false"}; !c.chance(4) {
			install = upgrade
		}
	case "server-side":
		if c.chance(3) {
			install, upgrade = []string{"--server-side=false"}, []string{"--server-side=true"}
		}
	}
	if method == "server-side" && c.chance(2) {
		upgrade = append(upgrade, "--force-conflicts")
	} else if method != "server-side" && c.chance(8) {
		upgrade = append(upgrade, "--force")
	}
	return install, upgrade
}

func asJSON(object any) string {
	data, _ := json.Marshal(object)
	return string(data)
}

func (c *oracleCase) objectsOf(s species, object tree) dynamic.ResourceInterface {
	version := schema.FromAPIVersionAndKind(fieldpath.Get[string](object, "apiVersion"), "").GroupVersion()
	return world.client.Resource(version.WithResource(s.resource.Resource)).Namespace(c.namespace)
}

// The server may refuse what is done by hand; the case then goes on without it.
func (c *oracleCase) createByHand(s species, fields tree) {
	object := &unstructured.Unstructured{}
	require.NoError(c.t, object.UnmarshalJSON([]byte(asJSON(fields))))
	if owner := []string{"", "r", "r", "other"}[c.random.IntN(4)]; owner != "" {
		object.SetLabels(map[string]string{"app.kubernetes.io/managed-by": "Helm"})
		object.SetAnnotations(map[string]string{"meta.helm.sh/release-name": owner, "meta.helm.sh/release-namespace": c.namespace})
	}
	_, err := c.objectsOf(s, fields).Create(c.t.Context(), object, metav1.CreateOptions{FieldManager: otherManager})
	c.story = append(c.story, fmt.Sprintf("by hand: %s: %v", asJSON(object), err))
}

func (c *oracleCase) drift(s species, old, drifted tree) {
	name, objects := fieldpath.Get[string](old, "metadata", "name"), c.objectsOf(s, drifted)
	patch, err := jsonpatch.CreateMergePatch([]byte(asJSON(old)), []byte(asJSON(drifted)))
	require.NoError(c.t, err)
	kind, options := types.MergePatchType, metav1.PatchOptions{FieldManager: otherManager}
	switch c.random.IntN(9) {
	case 0:
		c.story = append(c.story, fmt.Sprintf("deleted %s: %v", name, objects.Delete(c.t.Context(), name, metav1.DeleteOptions{})))
		// No controller runs that would take a claim's finalizer off.
		patch = []byte(`{"metadata":{"finalizers":null}}`)
	case 1:
		patch = []byte(`{"metadata":{"annotations":{"helm.sh/resource-policy":"keep"},"labels":{"extra":"x"}}}`)
	case 2:
		patch = []byte(`{"metadata":{"annotations":{"meta.helm.sh/release-name":null}}}`)
	case 3, 4:
		kind, patch, options.Force = types.ApplyPatchType, []byte(asJSON(drifted)), new(true)
	}
	_, err = objects.Patch(c.t.Context(), name, kind, patch, options)
	c.story = append(c.story, fmt.Sprintf("drift %s %s: %s: %v", name, kind, patch, err))
}

// live returns the namespace's objects by kind and name, without bookkeeping, and who owns their fields.
func (c *oracleCase) live() (map[string]tree, map[string]merge.Owners) {
	found, owners, seen := map[string]tree{}, map[string]merge.Owners{}, map[string]bool{}
	for _, s := range allSpecies() {
		if seen[s.kind] {
			continue
		}
		list, err := world.client.Resource(s.resource).Namespace(c.namespace).List(c.t.Context(), metav1.ListOptions{LabelSelector: "owner!=helm"})
		require.NoError(c.t, err)
		for _, item := range list.Items {
			if item.GetDeletionTimestamp() == nil {
				key := s.kind + " " + item.GetName()
				owners[key] = merge.OwnersOf(item.DeepCopy().Object)
				found[key] = withoutBookkeeping(item)
			}
		}
		seen[s.kind] = true
	}
	return found, owners
}

func withoutBookkeeping(object unstructured.Unstructured) tree {
	delete(object.Object, "status")
	for _, field := range []string{"managedFields", "resourceVersion", "uid", "generation", "creationTimestamp"} {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
	return object.Object
}

func (c *oracleCase) judge(command []string) {
	asked := slices.Concat(command, []string{"--three-way-merge", "--show-secrets", "--fail-on", "blocker"})
	restricted := slices.Contains(command, "--kube-as-user")
	if restricted {
		asked = append(asked, "--check-permissions")
	}
	planned, local := withoutTerminating(c.plan(asked...)), withoutTerminating(c.plan(append(asked, "--dry-run=none")...))
	before, owners := c.live()
	actual := c.run(slices.Concat([]string{"helm"}, command, []string{"--timeout", "10s"})...)
	story := fmt.Sprintf("%s\n%s: exit %d %s\nfindings: %s", strings.Join(c.story, "\n"), command, actual.status, actual.stderr, asJSON(planned.Findings))
	// No controller gives anything back to a quota here, so Helm loses each race with one.
	if actual.status != 0 && planned.Status != plan.Blocked && strings.Contains(actual.stderr, "exceeded quota") {
		require.Contains(c.t, asJSON(planned.Findings), "race with the quota's controller", story)
		return
	}
	// What is in the way of a hook cannot be seen without the right to read it, and the plan says so.
	unread := strings.Contains(story, "may not read what is live")
	if unread && strings.Contains(actual.stderr, "already exists") {
		return
	}
	require.Equal(c.t, actual.status != 0, planned.Status == plan.Blocked, "blocked?\n%s", story)
	if actual.status != 0 {
		c.requireBlockersOnNamed(planned, actual.stderr, story)
		return
	}
	require.NotEqual(c.t, plan.Blocked, local.Status, "the local merge raises %s\n%s", asJSON(local.Findings), story)
	// The changes are not what the cluster is left with where the plan says that Helm leaves some undone, or that it
	// could not read; nor where it shows a hook apart from an object of the same name.
	leftUndone := slices.Contains(codes(planned, plan.Warning), string(plan.Forbidden))
	if leftUndone || unread || c.sharesName {
		return
	}
	after, _ := c.live()
	happened := map[string]bool{}
	for _, side := range []map[string]tree{before, after} {
		for key := range side {
			if !reflect.DeepEqual(before[key], after[key]) {
				happened[key] = true
			}
		}
	}
	told := map[string]bool{}
	for _, change := range planned.Changes {
		key := change.Kind + " " + change.Name
		switch {
		case change.Action == plan.Orphan:
			require.NotNil(c.t, after[key], "the orphan %s is gone\n%s", key, story)
		case change.Transient:
			require.Nil(c.t, after[key], "the hook %s stays\n%s", key, story)
		case change.After != nil:
			c.compareAfter(change, story)
		}
		if change.Action != plan.Orphan && !change.Transient && !reflect.DeepEqual(change.Before, change.After) {
			told[key] = true
		}
	}
	require.Equal(c.t, happened, told, story)
	c.judgeLocalMerge(local, before, after, owners, story)
}

// withoutTerminating leaves out what only waits for a finalizer, as live does.
func withoutTerminating(release plan.Release) plan.Release {
	release.Changes = slices.DeleteFunc(release.Changes, func(change plan.Change) bool {
		return fieldpath.Get[any](change.Before, "metadata", "deletionTimestamp") != nil
	})
	return release
}

// requireBlockersOnNamed wants a blocker on each object that Helm's error names. The error has many
// forms, but no two objects of a case share a name, and no other word looks like one.
func (c *oracleCase) requireBlockersOnNamed(planned plan.Release, stderr, story string) {
	_, helmError, found := strings.Cut(stderr, "Error: ")
	require.True(c.t, found, story)
	// These are told for the release, or once for all the objects that they are about.
	for cause, finding := range map[string]string{"exceeded quota": "quota", "is forbidden: User": `"forbidden"`, "attempting to grant": `"forbidden"`, "already allocated": "already allocated"} {
		if strings.Contains(helmError, cause) {
			require.Contains(c.t, asJSON(planned.Findings), finding, story)
			return
		}
	}
	var blocked []string
	for _, finding := range planned.Findings {
		if finding.Severity == plan.Blocker && finding.Object != nil {
			blocked = append(blocked, finding.Object.Name)
		}
	}
	named := regexp.MustCompile(`\bo\d+(-renamed)?\b`).FindAllString(helmError, -1)
	require.Subset(c.t, blocked, named, "Helm names an object that has no blocker\n%s", story)
	c.t.Logf("Helm failed as planned, and named %q", named)
}

func (c *oracleCase) compareAfter(change plan.Change, story string) {
	live, err := c.objectsOf(speciesOf(change.Kind), change.After).Get(c.t.Context(), change.Name, metav1.GetOptions{})
	require.NoError(c.t, err, story)
	if change.Action == plan.Add && fieldpath.Get[any](change.After, "spec", "clusterIP") == nil {
		// The server picks a new Service's address afresh.
		unstructured.RemoveNestedField(live.Object, "spec", "clusterIP")
		unstructured.RemoveNestedField(live.Object, "spec", "clusterIPs")
	}
	require.Empty(c.t, fieldpath.CompareByPosition(withoutBookkeeping(*live), change.After), "%s: {path, real, planned}\n%s", change.Object, story)
}
