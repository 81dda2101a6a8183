package expect

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/plan"
)

// randomlyNamed returns objects whose names tell nothing of which is which.
func randomlyNamed(seed uint64, objects int, data string) string {
	random := rand.New(rand.NewPCG(seed, 0))
	var text strings.Builder
	for i := range objects {
		text.WriteString(configMap(fmt.Sprintf("n%x", random.Uint64()), fmt.Sprintf(data, i)))
	}
	return text.String()
}

func TestManyRandomNames(t *testing.T) {
	for _, data := range []string{"k: v%d", "k: v%d; u: pg://me:password@db"} {
		tr := trial{reviewed: randomlyNamed(1, 20, data), now: randomlyNamed(2, 20, data), later: randomlyNamed(3, 20, data)}
		assert.Equal(t, plan.Changed, tr.saved(t, "").Check(t.Context(), tr.run(t, tr.now, diff.Redact), "").Status, data)
		tr.now, tr.later = strings.Replace(tr.now, "v7", "v8", 1), strings.Replace(tr.later, "v7", "v8", 1)
		assert.Equal(t, plan.Blocked, tr.saved(t, "").Check(t.Context(), tr.run(t, tr.now, diff.Redact), "").Status, data)
	}
}

func BenchmarkRandomNames(b *testing.B) {
	for _, objects := range []int{100, 1000} {
		b.Run(fmt.Sprint(objects), func(b *testing.B) {
			const data = "k: v%d"
			tr := trial{reviewed: randomlyNamed(1, objects, data), now: randomlyNamed(2, objects, data), later: randomlyNamed(3, objects, data)}
			reviewed, run := tr.saved(b, "key"), tr.run(b, tr.now, diff.Redact)
			for b.Loop() {
				require.Equal(b, plan.Changed, reviewed.Check(b.Context(), run, "key").Status)
			}
		})
	}
}
