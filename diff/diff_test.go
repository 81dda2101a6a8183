package diff_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func parse(t *testing.T, documents ...string) []*manifest.Object {
	t.Helper()
	objects, err := manifest.Parse(strings.Join(documents, "\n---\n"), manifest.Options{Namespace: "shop"})
	require.NoError(t, err)
	return objects
}

func object(kind, name, rest string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: %s\nmetadata:\n  name: %s\n%s", kind, name, rest)
}

func TestOrderDoesNotMatter(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	side := func() []*manifest.Object {
		var documents []string
		for _, i := range random.Perm(12)[:8] {
			documents = append(documents, object([]string{"Secret", "ConfigMap"}[i%2], fmt.Sprint("n", i), fmt.Sprintf("stringData: {a: v%d}", random.IntN(2))))
		}
		return parse(t, documents...)
	}
	shuffled := func(objects []*manifest.Object) []*manifest.Object {
		objects = slices.Clone(objects)
		random.Shuffle(len(objects), reflect.Swapper(objects))
		return objects
	}
	for range 100 {
		before, after, options := side(), side(), diff.Options{FindRenames: 0.6}
		assert.Empty(t, diff.Objects(before, shuffled(before), options).Changes)
		assert.Equal(t, diff.Objects(before, after, options), diff.Objects(shuffled(before), shuffled(after), options))
	}
}

func TestIdentity(t *testing.T) {
	actions := func(before, after string) (told []plan.Action) {
		for _, change := range diff.Objects(parse(t, before), parse(t, after), diff.Options{FindRenames: 0.9}).Changes {
			told = append(told, change.Action)
		}
		return told
	}
	old := object("Widget", "a", "")
	assert.Equal(t, []plan.Action{plan.Update}, actions(old, strings.Replace(old, "v1", "v2", 1)))
	for _, next := range []string{object("Widget", "b", ""), old + "  namespace: other", old + "  annotations: {helm.sh/hook: pre-upgrade}"} {
		assert.ElementsMatch(t, []plan.Action{plan.Remove, plan.Add}, actions(old, next), next)
	}
	assert.Equal(t, []plan.Action{plan.Update}, actions(old+"---\n"+old, old+"---\n"+old+"a: b"), "the second of two copies changes")
}

func TestSecretOfAnotherGroupKeepsItsSpec(t *testing.T) {
	other := func(size int) []*manifest.Object {
		return parse(t, strings.Replace(object("Secret", "a", fmt.Sprintf("spec: {size: %d}\nstringData: {a: canary}", size)), "v1", "example.com/v1", 1))
	}
	text := diff.Objects(other(1), other(2), diff.Options{}).Changes[0].AfterText
	assert.Contains(t, text, "size: 2")
	assert.NotContains(t, text, "canary")
}

func TestStripTrailingCR(t *testing.T) {
	unix := object("ConfigMap", "a", "data: {}")
	before, after := parse(t, unix), parse(t, strings.ReplaceAll(unix, "\n", "\r\n"))
	assert.Len(t, diff.Objects(before, after, diff.Options{}).Changes, 1)
	assert.Empty(t, diff.Objects(before, after, diff.Options{StripTrailingCR: true}).Changes)
}

func TestRules(t *testing.T) {
	pod := func(value string) []*manifest.Object {
		return parse(t, object("Pod", "web-1", "spec: {containers: [{name: a}, {name: b, env: [{name: KEY.1, value: "+value+"}]}]}"))
	}
	for text, selects := range map[string]bool{
		"Pod": true, "pod/web-*": true, "* spec": true, "P*/* **.value": true, "Pod spec.containers[1].env[*].value": true,
		`Pod ["spec"].containers[name=b].env[name=KEY.*]`: true, "Pod\tspec.**": true,
		"Pod/web": false, "Service": false, "Pod spec.containers[0]": false, "Pod value": false, "Pod spec.*.env": false,
	} {
		rule, err := diff.ParseRule(text)
		require.NoError(t, err)
		ignored := diff.Objects(pod("one"), pod("two"), diff.Options{Ignore: []diff.Rule{rule}})
		assert.Equal(t, selects, len(ignored.Changes) == 0, text)
		assert.Equal(t, selects, ignored.Ignored == 1, text)
		masked := diff.Objects(pod("one"), pod("two"), diff.Options{Mask: []diff.Rule{rule}})
		require.Len(t, masked.Changes, 1, text)
		assert.Equal(t, !selects, strings.Contains(masked.Changes[0].AfterText, "two"), text)
	}
	for _, text := range []string{"", "spec.replicas", "Pod/", "Pod a..b", "Pod a[", "Pod a[x]", "Pod a b", "Pod a.", "Pod/a/b"} {
		_, err := diff.ParseRule(text)
		assert.ErrorAs(t, err, new(*diff.RuleError), text)
	}
}

func TestRulesWithAnyLineEnd(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		rules, err := diff.ParseRules("# comment" + end + "Pod/a # why" + end + end + "Service" + end)
		require.NoError(t, err)
		require.Equal(t, "[Pod/a Service]", fmt.Sprint(rules))
		_, err = diff.ParseRules("Pod" + end + "no/such/rule")
		require.ErrorContains(t, err, "line 2")
	}
}

func FuzzParseRules(f *testing.F) {
	f.Add("# comment\r\n* **.labels[\"helm.sh/chart\"]\r\n\r\nPod/a spec.containers[name=x].env[0] # why")
	f.Add("Pod **.**.**.a")
	f.Fuzz(func(t *testing.T, text string) {
		rules, err := diff.ParseRules(text)
		if err != nil {
			require.ErrorAs(t, err, new(*diff.RuleError))
			return
		}
		before, after := parse(t, object("Pod", "a", "spec: {a: [1, {name: x}]}")), parse(t, object("Pod", "a", "spec: {a: [2]}"))
		result := diff.Objects(before, after, diff.Options{Ignore: rules})
		require.Positive(t, len(result.Changes)+result.Ignored, "a difference is shown or counted")
		require.Len(t, diff.Objects(before, after, diff.Options{Mask: rules}).Changes, 1, "a mask hides no change")
	})
}

func ExampleObjects() {
	before, _ := manifest.Parse("{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: old}}", manifest.Options{Namespace: "shop"})
	after, _ := manifest.Parse("{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: fresh}}", manifest.Options{Namespace: "shop"})
	for _, change := range diff.Objects(before, after, diff.Options{}).Changes {
		fmt.Println(change.Action, change.Object)
		for _, line := range diff.Lines(change.BeforeText, change.AfterText) {
			if line.Op != diff.Same {
				fmt.Printf("%c%s\n", line.Op, line.Text)
			}
		}
	}
	// Output:
	// change Secret shop/login
	// -  password: '-------- # (3 bytes)'
	// +  password: '++++++++ # (5 bytes)'
}

// TestRenamesAgainstEveryPair holds the search, which skips most diffs, against one that skips none.
func TestRenamesAgainstEveryPair(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	side := func() (objects []*manifest.Object) {
		for range 6 {
			objects = append(objects, &manifest.Object{Text: strings.Join(randomText(random, 8, 4), "\n")})
		}
		return objects
	}
	for range 300 {
		removed, added := side(), side()
		var want []int
		for _, old := range removed {
			best, least := -1, 0.6
			for j, other := range added {
				lines := diff.Lines(old.Text, other.Text)
				changed := slices.DeleteFunc(slices.Clone(lines), func(line diff.Line) bool { return line.Op == diff.Same })
				if share := float64(len(changed)) / float64(len(lines)); share < least && !slices.Contains(want, j) {
					best, least = j, share
				}
			}
			want = append(want, best)
		}
		require.Equal(t, want, diff.Renames(removed, added, 0.6))
	}
}
