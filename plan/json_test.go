package plan_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/output/plantest"
	"github.com/helm-diff2/helm-diff2/internal/output/report"
	"github.com/helm-diff2/helm-diff2/plan"
)

// testdata/version1.json was written by the first release. Every later one must read it whole.
func saved(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/version1.json")
	require.NoError(t, err)
	return data
}

func TestVersion1OpensWhole(t *testing.T) {
	data := saved(t)
	require.NoError(t, plantest.Validate(data))
	for _, form := range [][]byte{data, append([]byte("\ufeff"), bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))...)} {
		read, err := plan.Read(bytes.NewReader(form))
		require.NoError(t, err)
		var written bytes.Buffer
		require.NoError(t, read.Write(&written))
		assert.Equal(t, string(data), written.String())
	}
}

func TestRefusals(t *testing.T) {
	text := string(saved(t))
	_, err := plan.Read(strings.NewReader(`{"schemaVersion": 2, "releases": "of another shape"}`))
	assert.ErrorAs(t, err, new(*plan.VersionError))
	for _, damaged := range []string{
		"", "[]", "{}", text[:len(text)/2], text + text, strings.Replace(text, `"changed"`, `"unchanged"`, 1),
		strings.Replace(text, `"warning"`, `"blocker"`, 1), strings.Replace(text, `"findings"`, `"lost"`, 1), strings.Replace(text, `"remove"`, `"move"`, 1),
	} {
		_, err := plan.Read(strings.NewReader(damaged))
		assert.ErrorIs(t, err, plan.ErrDamaged)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(saved(f))
	f.Add([]byte(`{"schemaVersion":1,"releases":[{"name":"a","operation":"install","status":"error","changes":[{"action":"add"}],"findings":[]}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		read, err := plan.Read(bytes.NewReader(data))
		if err != nil {
			return
		}
		var written bytes.Buffer
		require.NoError(t, read.Write(&written))
		again, err := plan.Read(&written)
		require.NoError(t, err)
		require.Equal(t, read.Status(), again.Status())
		for _, name := range []string{"diff", "simple", "json", "structured", "markdown", "html"} {
			format, err := report.Named(name)
			require.NoError(t, err)
			_, err = format.Render(read, report.Options{MaxSize: report.MinSize, Context: 1})
			require.NoError(t, err)
		}
	})
}

func ExampleRead() {
	file, err := os.Open("testdata/version1.json")
	if err != nil {
		fmt.Println(err)
		return
	}
	defer file.Close()
	read, err := plan.Read(file)
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, finding := range read.Releases[0].Findings {
		if finding.Reaches(plan.Warning) {
			fmt.Println(read.Status(), finding.Code, finding.Object)
		}
	}
	// Output: changed data-loss PersistentVolumeClaim shop/web-uploads
}
