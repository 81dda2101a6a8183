package secrets_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// shown masks a change that has only its texts.
func shown(set *secrets.Set, before, after string) (string, string) {
	release := plan.Release{Changes: []plan.Change{{BeforeText: before, AfterText: after}}}
	change := secrets.NewMasker([]plan.Release{release}, set).Release(release, set).Changes[0]
	return change.BeforeText, change.AfterText
}

// assertMasks takes a new text with «» around all that is to be masked.
func assertMasks(t *testing.T, set *secrets.Set, marked string) {
	t.Helper()
	_, got := shown(set, "", unmarked(marked))
	assert.Equal(t, withMarker(marked, secrets.New), got)
}

func unmarked(text string) string { return strings.NewReplacer("«", "", "»", "").Replace(text) }

func withMarker(text, marker string) string {
	for strings.Contains(text, "«") {
		text = text[:strings.Index(text, "«")] + marker + text[strings.Index(text, "»")+len("»"):]
	}
	return text
}

func TestAllOtherBytesStay(t *testing.T) {
	for _, text := range []string{
		"# Source: c/password=x.yaml\nmetadata: {name: c}  # kept\ndata:\n    password:   «abc»   # why\n\n    z: 'é'",
		"a: {é: 'ü', password: \"«a\\\"b\\u00e9\\x41»\", token: '«it''s»'}",
		"a: \"x\\n\\ty \\\n  «known-value» z\"\nb: >-  # c\n  one\n  two «known-value»\n\n  three\nc: plain\n  «known-value» more",
		"password: |\n  «one\n  two»\nnext: 1",
		"a: 1\r\npassword: «abc»\r\nb: |\r\n  token = «def»\r\n",
		"a: &word !!str «abc»\npassword: *word",
		"base: &base {password: «abc»}\nuse: {<<: *base}",
		"password: «first»\npassword: «second»",
		"password: «0123456»\non: {token: «1e6000»}",
		"a: 'x # y' # was «known-value»\n# password: «abc»\nb: |\n  # «known-value»",
		"labels: {tenant-«known-value-2»: x, known-value: x}",
		"password: «abc» # was «a1b2c3d4e5f6g7»\nb: 1 # see z9y8x7w6v5u4t3",
		"a: \"\u2028\"\npassword: «abc»",
	} {
		assertMasks(t, knowing("known-value", "known-value-2"), text)
	}
}

func TestFieldsAreThoseOfTheMaskedText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{" ", "\n", "\t", "'", `"`, `\`, "#", ": ", "é", "\x01", "😀", "- ", "word", strings.Repeat("long ", 20), "\r\n", "\u00a0", "\u0085"}
	noise := func() (text string) {
		for range random.IntN(6) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for range 200 {
		lead, trail := noise(), noise()
		fields := tree{"a": []any{tree{"b": lead + "(known-value)" + trail}}}
		change := masked(knowing("known-value"), nil, fields)
		require.Equal(t, tree{"a": []any{tree{"b": lead + "(" + secrets.New + ")" + trail}}}, change.After, manifest.Format(fields))
	}
}

func TestASavedTextThatIsNoYAMLIsMaskedByItsFields(t *testing.T) {
	release := plan.Release{Changes: []plan.Change{
		{After: tree{"password": "abc"}, AfterText: "  password: abc\nb: [", LinesSuppressed: true},
		{After: tree{"a": "b"}, AfterText: "  a: b\nb: [", LinesSuppressed: true},
		{AfterText: "a: &a [*a]\npassword: abc"},
	}}
	changes := secrets.NewMasker([]plan.Release{release}).Release(release, nil).Changes
	assert.Equal(t, "password: ++++++++\n", changes[0].AfterText)
	assert.Equal(t, release.Changes[1], changes[1])
	assert.Equal(t, plan.Change{Suppressed: true}, changes[2])
}

func FuzzMaskOfTexts(f *testing.F) {
	f.Add("a: &a \"x\\u00e9 old\"\nargs: [mysql, -pa]\nb: |\n  w = 1 # c\n", "a: 'x known-value'\nargs: [curl, -u, 'a:b']\nb: >\n  w = abc\npassword: {value: 1234} # d")
	f.Add("env: [{name: TOKEN, value: a}]\nrun: redis-cli -a \"b\" \\\n  c", "<<: {checksum/a: 123456}\n? known-value\n: [[abc]]\nu: a://b:c@d")
	f.Fuzz(func(t *testing.T, before, after string) {
		const secret = "\nz: (known-value)"
		before, after = shown(knowing("known-value", "abc"), before+secret, after+secret)
		require.NotContains(t, before+after, secret)
	})
}
