package digest_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/output/digest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func object(kind, name string) plan.Object {
	return plan.Object{APIVersion: "v1", Kind: kind, Name: name}
}

func objects(kind string, names ...string) []plan.Object {
	var all []plan.Object
	for _, name := range names {
		all = append(all, object(kind, name))
	}
	return all
}

// change is an addition if before is empty, and a removal if after is.
func change(t *testing.T, of plan.Object, before, after string) plan.Change {
	t.Helper()
	c := plan.Change{Action: plan.Update, Object: of, BeforeText: before, AfterText: after}
	require.NoError(t, yaml.Unmarshal([]byte(before), &c.Before))
	require.NoError(t, yaml.Unmarshal([]byte(after), &c.After))
	if before == "" {
		c.Action = plan.Add
	} else if after == "" {
		c.Action = plan.Remove
	}
	return c
}

// digestOf also holds that the release is left as it was.
func digestOf(t *testing.T, release plan.Release, suppressedKinds ...string) digest.Digest {
	t.Helper()
	before, err := json.Marshal(release)
	require.NoError(t, err)
	d := digest.Of(release, suppressedKinds)
	after, err := json.Marshal(release)
	require.NoError(t, err)
	require.Equal(t, string(before), string(after), "the release was changed")
	return d
}

func releaseWith(changes ...plan.Change) plan.Release { return plan.Release{Changes: changes} }

func TestFindings(t *testing.T) {
	a, b := object("Pod", "a"), object("Pod", "b")
	exists := func(severity plan.Severity, object *plan.Object, fix string, accepted bool) plan.Finding {
		return plan.Finding{Code: plan.NotOwned, Severity: severity, Object: object, Message: "It exists.", Fix: fix, Accepted: accepted}
	}
	kind := func(severity plan.Severity, accepted bool) digest.FindingKind {
		return digest.FindingKind{Severity: severity, Code: plan.NotOwned, Message: "It exists.", Accepted: accepted}
	}
	subject := func(objects []plan.Object, releases ...int) digest.Subject {
		return digest.Subject{Releases: releases, Objects: objects}
	}
	adopt := []plan.Finding{exists(plan.Blocker, &a, "adopt", false), exists(plan.Blocker, &b, "adopt", false)}
	found := digest.Findings([]plan.Release{
		{Name: "other", Findings: []plan.Finding{
			exists(plan.Warning, nil, "", true), exists(plan.Warning, &a, "# First:\nlabel a", false), exists(plan.Warning, &b, "# First:\nlabel b", false), adopt[0],
		}},
		{Name: "web", Environment: "staging", Findings: adopt}, {Name: "web", Environment: "prod", Findings: adopt},
	})
	both := []plan.Object{a, b}
	assert.Equal(t, []digest.Finding{
		{FindingKind: kind(plan.Blocker, false), Subjects: []digest.Subject{subject(both[:1], 0), subject(both, 1, 2)}, Fixes: []string{"adopt"}},
		{FindingKind: kind(plan.Warning, false), Subjects: []digest.Subject{subject(both, 0)}, Fixes: []string{"# First:\nlabel a", "label b"}},
		{FindingKind: kind(plan.Warning, true), Subjects: []digest.Subject{subject(nil, 0)}},
	}, found)
	d := digestOf(t, plan.Release{Findings: append(adopt, plan.Finding{Code: plan.Restarts, Severity: plan.Note, Object: &b})})
	assert.Equal(t, []plan.Object{b}, d.Restarts)
}

func TestHooks(t *testing.T) {
	d := digestOf(t, plan.Release{Hooks: []plan.Hook{
		{Event: "pre-upgrade", Kind: "Secret", Name: "token"},
		{Event: "pre-upgrade", Kind: "Job", Name: "migrate"},
		{Event: "post-upgrade", Kind: "Job", Name: "notify"},
	}})
	assert.Equal(t, []digest.HookEvent{
		{Event: "pre-upgrade", Hooks: []plan.Object{{Kind: "Secret", Name: "token"}, {Kind: "Job", Name: "migrate"}}},
		{Event: "post-upgrade", Hooks: []plan.Object{{Kind: "Job", Name: "notify"}}},
	}, d.Hooks)
}

func TestChanges(t *testing.T) {
	pod := func(name, before, after string) plan.Change { return change(t, object("Pod", name), before, after) }
	as := func(action plan.Action, c plan.Change) plan.Change {
		c.Action = action
		return c
	}
	renamed := func(from, to, baseName string) []plan.Change {
		removal, addition := pod(from, "a: old", ""), pod(to, "", "a: new")
		removal.RenamedTo = &addition.Object
		removal.Alias.Name, addition.Alias.Name = baseName, baseName
		return []plan.Change{addition, removal}
	}
	hook := pod("hook", "", "a: 1")
	hook.Hook = true
	type listed struct {
		name  string
		shows digest.Type
		after string
	}
	for name, c := range map[string]struct {
		changes        []plan.Change
		want           []listed
		removed, added []plan.Object
	}{
		"by type, then by name": {
			changes: []plan.Change{pod("a", "", "a: 1"), pod("b", "a: 1", ""), pod("d", "a: 1", "a: 2"), pod("c", "a: 1", "a: 2")},
			want:    []listed{{"c", digest.Modified, "a: 2"}, {"d", digest.Modified, "a: 2"}, {"b", digest.Removed, ""}, {"a", digest.Added, "a: 1"}},
			removed: objects("Pod", "b"), added: objects("Pod", "a"),
		},
		"a rename is one change, yet a removal and an addition": {
			changes: renamed("old", "new", ""), want: []listed{{"old", digest.Renamed, "a: new"}},
			removed: objects("Pod", "old"), added: objects("Pod", "new"),
		},
		"objects of one base name are one object": {
			changes: renamed("job-1", "job-2", "job"), want: []listed{{"job-1", digest.Modified, "a: new"}},
			removed: objects("Pod", "job-1"), added: objects("Pod", "job-2"),
		},
		"orphans and adoptions": {
			changes: []plan.Change{
				as(plan.Orphan, pod("kept", "a: 1", "")), as(plan.Adopt, pod("equal", "a: 1", "a: 1")),
				as(plan.Adopt, pod("unread", "", "a: 1")), as(plan.Adopt, pod("other", "a: 1", "a: 2")),
			},
			want: []listed{{"other", digest.Modified, "a: 2"}, {"unread", digest.Added, "a: 1"}, {"kept", digest.OwnerOnly, ""}, {"equal", digest.OwnerOnly, "a: 1"}},
		},
		"a new hook is no addition": {changes: []plan.Change{hook}, want: []listed{{"hook", digest.Added, "a: 1"}}},
	} {
		t.Run(name, func(t *testing.T) {
			d := digestOf(t, releaseWith(c.changes...))
			var got []listed
			for _, change := range d.Changes {
				got = append(got, listed{change.Name, change.Type, change.AfterText})
			}
			assert.Equal(t, c.want, got)
			assert.Equal(t, c.removed, d.Removed)
			assert.Equal(t, c.added, d.Added)
		})
	}
}

func TestSuppressedContentIsNowhere(t *testing.T) {
	var release plan.Release
	for _, pod := range objects("Pod", "a", "b", "c") {
		release.Changes = append(release.Changes, change(t, pod, "spec: {image: private-1, host: private-1}", "spec: {image: private-2, host: private-2}"))
	}
	shown := digestOf(t, release)
	require.Len(t, shown.Images, 1)
	require.Len(t, shown.Repeats, 1)

	suppressed := digestOf(t, release, "Pod")
	require.Len(t, suppressed.Changes, 3)
	assert.True(t, suppressed.Changes[0].Suppressed)
	all, err := json.Marshal(suppressed)
	require.NoError(t, err)
	assert.NotContains(t, string(all), "private")
}

func TestImages(t *testing.T) {
	for name, c := range map[string]struct {
		kind, before, after string
		want                []digest.ImageChange
	}{
		"new tag":            {"Pod", "image: web:1", "image: web:2", []digest.ImageChange{{Before: "web:1", After: "web:2"}}},
		"new object":         {"Pod", "", "image: web:1@sha256:a", []digest.ImageChange{{After: "web:1@sha256:a"}}},
		"new tag and digest": {"Pod", "image: web:1@sha256:a", "image: web:2@sha256:b", []digest.ImageChange{{Before: "web:1", After: "web:2"}}},
		"new digest":         {"Pod", "image: web@sha256:a", "image: web@sha256:b", []digest.ImageChange{{Before: "web@sha256:a", After: "web@sha256:b"}}},
		"twice in an object": {"Pod", "", "{a: {image: web}, b: {image: web}}", []digest.ImageChange{{After: "web"}}},
		"containers swapped": {"Pod", "c: [{name: a, image: a}, {name: b, image: b}]", "c: [{name: b, image: b}, {name: a, image: a}]", nil},
		"removed object":     {"Pod", "image: web:1", "", nil},
		"no text":            {"Pod", "image: {tag: a}", "image: {tag: b}", nil},
		"in a schema":        {"CustomResourceDefinition", "image: web:1", "image: web:2", nil},
	} {
		t.Run(name, func(t *testing.T) {
			both := objects(c.kind, "a", "b")
			var want []digest.Image
			for _, image := range c.want {
				want = append(want, digest.Image{ImageChange: image, Objects: both})
			}
			d := digestOf(t, releaseWith(change(t, both[0], c.before, c.after), change(t, both[1], c.before, c.after)))
			assert.Equal(t, want, d.Images)
		})
	}
}

func TestAccess(t *testing.T) {
	of := plan.Object{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "Role", Name: "a"}
	onPods := func(verbs string) string {
		return `rules: [{apiGroups: [""], resources: [pods], verbs: [` + verbs + `]}]`
	}
	binding := func(role, subjects string) string {
		return "{roleRef: {kind: Role, name: " + role + "}, subjects: [" + subjects + "]}"
	}
	const ann, bob = "{kind: User, name: ann}", "{kind: ServiceAccount, namespace: shop, name: bob}"
	for name, c := range map[string]struct {
		before, after string
		want          []digest.Access
	}{
		"another verb": {onPods("get"), onPods("get, delete"), []digest.Access{
			{Object: of, Rules: []digest.Rule{{Verbs: []string{"delete"}, Resources: []string{"pods"}}}},
		}},
		"resources of the same verbs": {"", `rules:
- {apiGroups: [apps], resources: [deployments, daemonsets], verbs: [list, get]}
- {apiGroups: [""], resources: [secrets], resourceNames: [tls], verbs: [get]}
- {nonResourceURLs: [/metrics], verbs: [get]}`, []digest.Access{{Object: of, Rules: []digest.Rule{
			{Verbs: []string{"get"}, Resources: []string{"/metrics", "secrets named tls"}},
			{Verbs: []string{"get", "list"}, Resources: []string{"daemonsets.apps", "deployments.apps"}},
		}}}},
		"another subject": {binding("view", ann), binding("view", ann+","+bob), []digest.Access{
			{Object: of, Role: plan.Object{Kind: "Role", Name: "view"}, Subjects: []plan.Object{{Kind: "ServiceAccount", Namespace: "shop", Name: "bob"}}},
		}},
		"another role": {binding("view", ann), binding("admin", ann), []digest.Access{
			{Object: of, Role: plan.Object{Kind: "Role", Name: "admin"}, Subjects: []plan.Object{{Kind: "User", Name: "ann"}}},
		}},
		"no RBAC":        {onPods("get"), "rules: all", []digest.Access{{Object: of, Unreadable: true}}},
		"fewer verbs":    {onPods("'*'"), onPods("get"), nil},
		"fewer subjects": {binding("view", ann+","+bob), binding("view", ann), nil},
		"removed":        {onPods("get"), "", nil},
	} {
		t.Run(name, func(t *testing.T) {
			d := digestOf(t, releaseWith(change(t, of, c.before, c.after), change(t, object("Role", "of-another-group"), c.before, c.after)))
			assert.Equal(t, c.want, d.Access)
		})
	}
}

func TestCRDs(t *testing.T) {
	versions := func(list string) string { return "spec: {versions: [" + list + "]}" }
	fields := func(properties string) string {
		return versions("{name: v1, served: true, schema: {openAPIV3Schema: {properties: " + properties + "}}}")
	}
	for name, c := range map[string]struct {
		before, after string
		want          []digest.CRD
	}{
		"versions": {
			versions("{name: v1, served: true}"), versions("{name: v1, served: false}, {name: v2, served: true}"),
			[]digest.CRD{{Name: "things", LostVersions: []string{"v1"}, GainedVersions: []string{"v2"}}},
		},
		"topmost fields, the shallow ones first": {
			fields("{list: {items: {properties: {old: {}}}}}"), fields("{list: {items: {properties: {fresh: {}}}}, top: {properties: {inner: {}}}}"),
			[]digest.CRD{{Name: "things", Schemas: []digest.Schema{{Version: "v1", LostFields: []string{"list[].old"}, GainedFields: []string{"top", "list[].fresh"}}}}},
		},
		"descriptions": {fields("{a: {description: old}}"), fields("{a: {description: new}}"), []digest.CRD{{Name: "things"}}},
		"metadata":     {fields("{}"), fields("{}") + "\nmetadata: {labels: {a: b}}", nil},
		"added":        {"", fields("{a: {}}"), nil},
	} {
		t.Run(name, func(t *testing.T) {
			d := digestOf(t, releaseWith(change(t, object("CustomResourceDefinition", "things"), c.before, c.after)))
			assert.Equal(t, c.want, d.CRDs)
		})
	}
}

func TestRepeats(t *testing.T) {
	for name, c := range map[string]struct {
		objects, before, after string
		want                   *digest.FieldChange
	}{
		"label at two depths": {
			"a b c", "{metadata: {labels: {v: a}}, spec: {labels: {v: a}}}", "{metadata: {labels: {v: b}}, spec: {labels: {v: b}}}",
			&digest.FieldChange{Place: digest.Label, Name: "v", Before: "a", After: "b"},
		},
		"annotation comes": {
			"a b c", "metadata: {name: x}", "metadata: {name: x, annotations: {v: b}}",
			&digest.FieldChange{Place: digest.Annotation, Name: "v", After: "b"},
		},
		"field":           {"a b c", "spec: {type: a}", "spec: {type: b}", &digest.FieldChange{Place: digest.Field, Name: "spec.type", Before: "a", After: "b"}},
		"too few objects": {"a b", "spec: {type: a}", "spec: {type: b}", nil},
		"field comes":     {"a b c", "spec: {}", "spec: {type: b}", nil},
		"item of a list":  {"a b c", "spec: {args: [a]}", "spec: {args: [b]}", nil},
		"new objects":     {"a b c", "", "metadata: {labels: {v: b}}", nil},
		"namespace":       {"a b c", "metadata: {name: a}", "metadata: {name: a, namespace: a}", &digest.FieldChange{Place: digest.Field, Name: "metadata.namespace", After: "a"}},
	} {
		t.Run(name, func(t *testing.T) {
			all := objects("Service", strings.Fields(c.objects)...)
			var release plan.Release
			for _, service := range all {
				release.Changes = append(release.Changes, change(t, service, c.before, c.after))
			}
			d := digestOf(t, release)
			if c.want == nil {
				assert.Empty(t, d.Repeats)
				assert.Len(t, d.Changes, len(all))
				return
			}
			assert.Equal(t, []digest.Repeat{{FieldChange: *c.want, Objects: all}}, d.Repeats)
			assert.Equal(t, all, d.OnlyRepeats)
			assert.Empty(t, d.Changes)
		})
	}
}

func TestFoldingLeavesWhatElseChanges(t *testing.T) {
	const source = "# Source: shop/templates/c.yaml\n"
	d := digestOf(t, releaseWith(
		change(t, object("Service", "a"), "metadata: {labels: {v: a}}", "metadata: {labels: {v: b}}"),
		change(t, object("Service", "b"), "metadata: {labels: {v: a}}", "metadata: {labels: {v: b}}"),
		change(t, object("Service", "c"), source+"{metadata: {labels: {v: a}}, port: 1}", source+"{metadata: {labels: {v: b}}, port: 2}"),
		change(t, object("Service", "d"), "{port: 1} # as written", "{port: 2} # as written"),
	))
	assert.Equal(t, objects("Service", "a", "b"), d.OnlyRepeats)
	require.Len(t, d.Changes, 2)
	assert.Equal(t, source+"port: 1\n", d.Changes[0].BeforeText)
	assert.Equal(t, source+"port: 2\n", d.Changes[0].AfterText)
	assert.NotContains(t, d.Changes[0].After, "metadata")
	assert.Equal(t, "{port: 2} # as written", d.Changes[1].AfterText)
}
