package expect

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/output/report"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func parse(t testing.TB, text string) []*manifest.Object {
	objects, err := manifest.Parse(text, manifest.Options{})
	require.NoError(t, err)
	return objects
}

func configMap(name, data string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\ndata:\n  %s\n---\n", name, strings.ReplaceAll(data, "; ", "\n  "))
}

func secret(password string) string {
	return "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {word: " + password + "}}\n---\n"
}

// trial is an upgrade from old that was reviewed, and is now planned again. later is another render of now.
type trial struct {
	old, reviewed, now, later string
	ignore                    string
	mode                      diff.SecretMode
	suppression               report.Options
	// keyed and unkeyed are patterns for the findings.
	keyed, unkeyed string
}

func (tr trial) run(t testing.TB, text string, mode diff.SecretMode) Run {
	rules, err := diff.ParseRules(tr.ignore)
	require.NoError(t, err)
	changes := func(mode diff.SecretMode) []plan.Change {
		return diff.Objects(parse(t, tr.old), parse(t, text), diff.Options{Secrets: mode, Ignore: rules}).Changes
	}
	rendering := &side.Rendering{Chart: &helm.Chart{}}
	if tr.later != "" {
		draws := 0
		rendering.Later = func(context.Context) ([]*manifest.Object, error) {
			draws++
			return parse(t, strings.ReplaceAll(tr.later, "@DRAW@", fmt.Sprint("n", draws))), nil
		}
	}
	return Run{
		Release: plan.Release{Name: "r", Namespace: "ns", Operation: plan.Upgrade, Status: plan.Changed, Changes: changes(mode)},
		To:      side.Side{Objects: parse(t, text), Rendering: rendering}, Ignore: rules, Changes: func() []plan.Change { return changes(diff.Show) },
	}
}

// saved returns the reviewed plan as it is read from its file.
func (tr trial) saved(t testing.TB, key Key) Reviewed {
	run := tr.run(t, tr.reviewed, tr.mode)
	release := run.Release
	if tr.mode == diff.Redact {
		release = secrets.NewMasker([]plan.Release{release}).Release(release, nil)
	}
	release = tr.suppression.Suppressed(release)
	release.Binding = Bind(run, release.Changes, key)
	var file bytes.Buffer
	require.NoError(t, plan.New(release).Write(&file))
	read, err := plan.Read(&file)
	require.NoError(t, err)
	return Reviewed{read}
}

func told(release plan.Release) string {
	var text []string
	for _, finding := range release.Findings {
		text = append(text, string(finding.Code)+": "+finding.Message)
	}
	return strings.Join(text, "\n")
}

func TestChanges(t *testing.T) {
	const same, unbound = "^$", "^not-checked: [^\n]*$"
	one, two, three := configMap("a", "n: '1'"), configMap("a", "n: '2'"), configMap("a", "n: '3'")
	lines := report.Options{SuppressLines: []*regexp.Regexp{regexp.MustCompile("hide")}}
	for name, tr := range map[string]trial{
		"the same":                   {old: one, reviewed: two, now: two, keyed: same},
		"another style":              {old: one, reviewed: two, now: "# Note.\n" + two, keyed: same},
		"another value":              {old: one, reviewed: two, now: three, keyed: "not the reviewed one: data"},
		"another type":               {old: one, reviewed: two, now: configMap("a", "n: 2"), keyed: "not the reviewed one"},
		"a change less":              {old: one, reviewed: two, now: one, keyed: "would not be changed"},
		"a change more":              {old: one, reviewed: one, now: two, keyed: "in the reviewed plan it is not"},
		"a removal":                  {old: one, reviewed: two, keyed: "would be removed, and in the reviewed plan it is changed"},
		"an addition":                {old: one, reviewed: two, now: two + configMap("b", "x: z"), keyed: "would be added"},
		"the same secret":            {old: secret("aa"), reviewed: secret("bb"), now: secret("bb"), keyed: same, unkeyed: unbound},
		"another secret":             {old: secret("aa"), reviewed: secret("bb"), now: secret("cc"), keyed: "data.word", unkeyed: unbound},
		"a longer secret":            {old: secret("aa"), reviewed: secret("bb"), now: secret("ccc"), keyed: "data.word"},
		"a secret that was to stay":  {old: secret("aa"), reviewed: secret("aa"), now: secret("cc"), keyed: "data.word"},
		"a secret that is shown":     {old: secret("aa"), reviewed: secret("bb"), now: secret("cc"), mode: diff.Show, keyed: "data.word"},
		"a secret that is decoded":   {old: secret("aa"), reviewed: secret("bb"), now: secret("bb"), mode: diff.Decode, keyed: same},
		"a masked password":          {reviewed: configMap("a", "u: pg://me:first@db"), now: configMap("a", "u: pg://me:other@db"), keyed: "data.u", unkeyed: unbound},
		"a secret in a key":          {reviewed: configMap("a", "token: abcd1234; of-abcd1234: x"), now: configMap("a", "token: abcd1234; of-abcd1234: x"), keyed: same, unkeyed: unbound},
		"the text beside a mask":     {reviewed: configMap("a", "u: pg://me:first@db"), now: configMap("a", "u: pg://me:first@other"), keyed: "data.u"},
		"a suppressed kind":          {old: one, reviewed: two, now: three, suppression: report.Options{Suppress: []string{"ConfigMap"}}, keyed: "data", unkeyed: unbound},
		"a suppressed line":          {reviewed: configMap("a", "hide: a; k: b"), now: configMap("a", "hide: a; k: b"), suppression: lines, keyed: same, unkeyed: unbound},
		"a suppressed line less":     {reviewed: configMap("a", "hide: a; k: b"), now: configMap("a", "k: b"), suppression: lines, keyed: "a hidden field", unkeyed: same},
		"a field beside one":         {reviewed: configMap("a", "hide: a; k: b"), now: configMap("a", "hide: a; k: c"), suppression: lines, keyed: `data.k\.`},
		"a new field beside one":     {reviewed: configMap("a", "hide: a; k: b"), now: configMap("a", "hide: a; k: b; l: c"), suppression: lines, keyed: `data.l\.`, unkeyed: unbound},
		"an ignored field":           {old: one, reviewed: two, now: three, ignore: "ConfigMap data", keyed: same},
		"one of a new object":        {reviewed: two, now: three, ignore: "ConfigMap data", keyed: same},
		"a rule for another":         {reviewed: two, now: three, ignore: "ConfigMap/b data", keyed: "data"},
		"a random field":             {old: one, reviewed: two, now: three, later: configMap("a", "n: '4'"), keyed: same},
		"a date that was no change":  {old: one, reviewed: one, now: two, later: three, keyed: same},
		"a field beside a random":    {reviewed: configMap("a", "r: a; k: b"), now: configMap("a", "r: c; k: d"), later: configMap("a", "r: e; k: d"), keyed: `one: data.k\.`},
		"a random line":              {reviewed: configMap("a", `f: "1\nk"`), now: configMap("a", `f: "2\nk"`), later: configMap("a", `f: "3\nk"`), keyed: same},
		"a line beside a random":     {reviewed: configMap("a", `f: "1\nk"`), now: configMap("a", `f: "2\nl"`), later: configMap("a", `f: "3\nl"`), keyed: "data.f"},
		"a secret beside a random":   {reviewed: configMap("a", `f: "1\npassword=first"`), now: configMap("a", `f: "2\npassword=first"`), later: configMap("a", `f: "3\npassword=first"`), keyed: same, unkeyed: "^$|" + unbound},
		"a word beside a random":     {reviewed: configMap("a", "u: a.example/x1"), now: configMap("a", "u: b.example/x2"), later: configMap("a", "u: b.example/@DRAW@"), keyed: "data.u"},
		"a word beside an old date":  {old: configMap("a", "u: a 1"), reviewed: configMap("a", "u: a 1"), now: configMap("a", "u: b 2"), later: configMap("a", "u: b 3"), keyed: "data.u"},
		"a random field that is new": {old: one, reviewed: one, now: configMap("a", "n: '1'; r: x"), later: configMap("a", "n: '1'; r: @DRAW@"), keyed: "data.r"},
		"a password drawn anew":      {old: secret("aa"), reviewed: secret("aa"), now: secret("bb"), later: secret("@DRAW@"), keyed: "data.word"},
		"a suppressed change less":   {old: one, reviewed: two, now: one, suppression: report.Options{Suppress: []string{"ConfigMap"}}, keyed: "would not be changed"},
		"a random name":              {reviewed: configMap("a1", "k: b"), now: configMap("a2", "k: b"), later: configMap("a3", "k: b"), keyed: same},
		"more than the name differs": {reviewed: configMap("a1", "k: b"), now: configMap("a2", "k: c"), later: configMap("a3", "k: c"), keyed: "would be added"},
	} {
		t.Run(name, func(t *testing.T) {
			for key, want := range map[Key]string{"key": tr.keyed, "": cmp.Or(tr.unkeyed, tr.keyed)} {
				checked := tr.saved(t, key).Check(t.Context(), tr.run(t, tr.now, diff.Redact), key)
				assert.Regexp(t, want, told(checked), "key %q", key)
				assert.Equal(t, strings.Contains(told(checked), "plan-differs"), checked.Status == plan.Blocked)
			}
		})
	}
}

// TestAfterOthersHaveDeployed plans again from another old side, at a later revision.
func TestAfterOthersHaveDeployed(t *testing.T) {
	one, two, three := configMap("a", "n: '1'"), configMap("a", "n: '2'"), configMap("a", "n: '3'")
	drawn := func(word string) string { return configMap("r", "r: "+word) }
	hook := func(name string) string {
		return "{apiVersion: batch/v1, kind: Job, metadata: {name: " + name + ", annotations: {helm.sh/hook: pre-upgrade}}}\n---\n"
	}
	for name, c := range map[string]struct {
		trial
		deployed string
		passes   bool
	}{
		"neither changes it":      {trial{old: one, reviewed: one, now: three}, three, true},
		"this run changes it":     {trial{old: one, reviewed: one, now: three}, two, false},
		"as reviewed":             {trial{old: one + configMap("b", "x: z"), reviewed: two + secret("aa"), now: two + secret("aa")}, two + secret("aa"), true},
		"as reviewed, unseen":     {trial{old: one, reviewed: two, now: two, suppression: report.Options{Suppress: []string{"*"}}}, two, true},
		"but for what is ignored": {trial{old: one, reviewed: configMap("a", "n: '2'; b: x"), now: configMap("a", "n: '2'; b: z"), ignore: "* data.b"}, two, true},
		"still to do":             {trial{old: one, reviewed: two, now: two}, one, false},
		"taken back":              {trial{old: one, reviewed: two, now: one}, one, false},
		"overtaken":               {trial{old: one, reviewed: two, now: three}, three, false},
		"with a field more":       {trial{old: one, reviewed: two, now: configMap("a", "n: '2'; x: z")}, configMap("a", "n: '2'; x: z"), false},
		"with a change more":      {trial{old: one, reviewed: two, now: two + secret("aa")}, two, false},
		"an addition that lacks":  {trial{old: one, reviewed: one + secret("aa"), now: one}, one, false},
		"a removal that stays":    {trial{old: one + secret("aa"), reviewed: one, now: one + secret("aa")}, one + secret("aa"), false},
		"a value that is redrawn": {trial{old: one + drawn("a"), reviewed: two + drawn("b"), now: two + drawn("d"), later: two + drawn("@DRAW@")}, two + drawn("c"), true},
		"one that was drawn once": {trial{reviewed: drawn("b"), now: drawn("d"), later: drawn("@DRAW@")}, drawn("c"), false},
		"a hook's name":           {trial{old: one + hook("a"), reviewed: two + hook("b"), now: two + hook("d"), later: two + hook("@DRAW@")}, two + hook("c"), true},
	} {
		for _, key := range []Key{"", "key"} {
			reviewed, again := c.saved(t, key), c.trial
			again.old = c.deployed
			run := again.run(t, c.now, diff.Redact)
			run.Release.From = &plan.Chart{Revision: 2}
			for _, release := range []*plan.Release{&reviewed[0].Releases[0], &run.Release} {
				if len(release.Changes) == 0 {
					release.Status = plan.Unchanged
				}
			}
			checked := reviewed.Check(t.Context(), run, key)
			assert.Equal(t, c.passes, checked.Status != plan.Blocked, "%s: %s", name, told(checked))
		}
	}
}

func TestFlags(t *testing.T) {
	force := deploy.Flags{ForceReplace: true}
	for name, test := range map[string]struct {
		reviewed, now Run
		unsaid        bool
		want          string
	}{
		"the same":                 {reviewed: Run{Flags: force}, now: Run{Flags: force}},
		"a new one":                {now: Run{Flags: force}, want: "--force-replace is new"},
		"one less":                 {reviewed: Run{Flags: deploy.Flags{NoHooks: true}}, want: "--no-hooks is gone"},
		"another method":           {now: Run{Flags: deploy.Flags{ServerSide: "false"}}, want: "--server-side=false is new"},
		"one without a bearing":    {now: Run{Flags: deploy.Flags{Install: true, ServerSide: "auto"}}},
		"one that helmfile keeps":  {reviewed: Run{Flags: force}, now: Run{AsHelmDiff: true}},
		"a new one of helmfile":    {now: Run{Flags: force, AsHelmDiff: true}, want: "--force-replace is new"},
		"a plan that does not say": {now: Run{Flags: force}, unsaid: true},
	} {
		release := plan.Release{Name: "r", Namespace: "ns", Operation: plan.Upgrade, Status: plan.Changed}
		test.now.Release, test.now.Changes = release, func() []plan.Change { return nil }
		if release.Binding = Bind(test.reviewed, nil, ""); test.unsaid {
			release.Binding.Flags = nil
		}
		var file bytes.Buffer
		require.NoError(t, plan.New(release).Write(&file))
		saved, err := plan.Read(&file)
		require.NoError(t, err)
		checked := Reviewed{saved}.Check(t.Context(), test.now, "")
		assert.Contains(t, told(checked), test.want, name)
		assert.Equal(t, test.want != "", checked.Status == plan.Blocked, name)
	}
}

func TestWhichPlanCounts(t *testing.T) {
	release := func(name, context string, binding *plan.Binding) plan.Release {
		return plan.Release{Name: name, Namespace: "ns", KubeContext: context, Operation: plan.Upgrade, Status: plan.Changed, Binding: binding}
	}
	run := Run{Release: release("r", "prod", nil), ClusterUID: "uid", Server: "address", Changes: func() []plan.Change { return nil }}
	here, staging := release("r", "ci", &plan.Binding{Cluster: "uid"}), release("r", "prod", &plan.Binding{Cluster: "other", Server: publicDigest("address")})
	earlier := here
	earlier.From = &plan.Chart{Revision: 1}
	for want, reviewed := range map[string][]plan.Release{
		"^$":                     {staging, here},
		`^\z`:                    {release("r", "ci", &plan.Binding{Server: publicDigest("address")})},
		"The cluster is another": {staging},
		"reviewed at revision 1": {staging, earlier},
		"binds nothing":          {release("r", "prod", nil)},
		`context "staging"`:      {release("r", "staging", staging.Binding)},
		"No reviewed plan":       {release("other", "prod", nil)},
		"incomplete":             {here, {Name: "batch", Status: plan.Failed}},
		"a run that failed":      {{Name: "r", Namespace: "ns", Status: plan.Failed}},
	} {
		assert.Regexp(t, want, told(Reviewed{plan.New(reviewed...)}.Check(t.Context(), run, "")))
	}

	other := release("other", "prod", nil)
	assert.Len(t, Reviewed{plan.New(here, other)}.Dropped([]plan.Release{run.Release}), 1)
	assert.Empty(t, Reviewed{plan.New(here), plan.New(other)}.Dropped([]plan.Release{run.Release}))
}
