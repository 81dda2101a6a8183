package expect

import (
	"fmt"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// FuzzCheck reviews a plan with one text in a Secret and a ConfigMap. With a key, that text alone may be deployed.
func FuzzCheck(f *testing.F) {
	f.Add("hunter2-word", "hunter3-word")
	f.Add("REDACTED # (3 bytes)", "abc")
	f.Add("password: one\nurl: redis://:++++++++@redis", "password: two\nurl: redis://:other@redis")
	objects := func(text string) string {
		return secret(fmt.Sprintf("%+q", text)) +
			fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: b}, data: {text: %+q}}\n", text)
	}
	f.Fuzz(func(t *testing.T, reviewed, now string) {
		if !utf8.ValidString(reviewed) || !utf8.ValidString(now) {
			return
		}
		key := Key("a key")
		tr := trial{old: objects("before"), reviewed: objects(reviewed)}
		saved := tr.saved(t, key)
		require.Empty(t, told(saved.Check(t.Context(), tr.run(t, tr.reviewed, tr.mode), key)))
		if now != reviewed {
			require.Contains(t, told(saved.Check(t.Context(), tr.run(t, objects(now), tr.mode), key)), "plan-differs")
		}
	})
}
