package released

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/exitcode"
	"github.com/helm-diff2/helm-diff2/plan"
)

// The plans were saved by a release, against a real cluster. Together they have every field of schema version 1.
func TestSavedPlans(t *testing.T) {
	outcomes := map[string]exitcode.Outcome{
		"batch": exitcode.Failed, "blocked": exitcode.Changes, "drift": exitcode.Changes, "fatal": exitcode.Failed,
		"release": exitcode.Changes, "rollback": exitcode.Changes, "unchanged": exitcode.Finished,
		"uninstall": exitcode.Changes, "upgrade": exitcode.Changes,
		"0.2-as-diff": exitcode.Changes, "0.2-flux": exitcode.Changes, "0.2-helmfile": exitcode.Changes,
		"0.2-release": exitcode.Changes, "0.2-rollback": exitcode.Changes, "0.3-settings": exitcode.Changes,
	}
	paths, err := filepath.Glob("testdata/plans/*.json")
	require.NoError(t, err)
	require.Len(t, paths, len(outcomes))
	for name, outcome := range outcomes {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join("testdata", "plans", name+".json")
			checkNothingIsLost(t, path)
			checkEveryFormat(t, path, outcome)
		})
	}
}

func checkNothingIsLost(t *testing.T, path string) {
	shown := newProgram(t).run(t, "diff2", "show", path, "--output", "plan")
	require.NotEmpty(t, shown.stdout, shown.stderr)
	written := leaves(t, shown.stdout)
	for field, value := range leaves(t, read(t, path)) {
		assert.Equal(t, value, written[field], field)
	}
}

func checkEveryFormat(t *testing.T, path string, outcome exitcode.Outcome) {
	saved, err := plan.Read(strings.NewReader(read(t, path)))
	require.NoError(t, err)
	diff2 := newProgram(t)
	for _, format := range []string{"diff", "simple", "json", "structured", "template", "dyff", "plan", "markdown", "html", "review", "yaml", "unified"} {
		shown := diff2.run(t, "diff2", "show", path, "--output", format, "--detailed-exitcode")
		assert.Equal(t, outcome, shown.outcome, "%s: %s", format, shown.stderr)
		if saved.Status() != plan.Unchanged {
			assert.NotEmpty(t, shown.stdout, format)
		}
	}
}

// leaves returns each plain value of a JSON document, and the length of each list, by its path.
func leaves(t *testing.T, document string) map[string]string {
	t.Helper()
	var root any
	require.NoError(t, json.Unmarshal([]byte(document), &root))
	found := map[string]string{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, inner := range value {
				walk(path+"."+key, inner)
			}
		case []any:
			found[path] = fmt.Sprintf("%d items", len(value))
			for i, inner := range value {
				walk(fmt.Sprintf("%s[%d]", path, i), inner)
			}
		default:
			found[path] = fmt.Sprintf("%#v", value)
		}
	}
	walk("", root)
	return found
}
