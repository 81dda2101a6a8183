package manifest_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v2"

	"github.com/helm-diff2/helm-diff2/manifest"
)

func randomValue(random *rand.Rand, depth int) any {
	switch choice := random.IntN(5); {
	case depth > 0 && choice < 3:
		return randomMap(random, depth-1)
	case depth > 0 && choice == 3:
		items := make([]any, random.IntN(4))
		for i := range items {
			items[i] = randomValue(random, depth-1)
		}
		return items
	}
	scalars := []any{nil, true, int64(7), "", "two\nlines\n", "kept\n\n", " a\nb\u2028", strings.Repeat("a line that folds ", 7), "quoted: " + strings.Repeat("it folds ", 12)}
	return scalars[random.IntN(len(scalars))]
}

func randomMap(random *rand.Rand, depth int) map[string]any {
	fields := map[string]any{}
	for i := range random.IntN(8) {
		keys := []string{"key", "key", "ключ", "two\nlines", strings.Repeat("long", 40)}
		fields[fmt.Sprint(keys[random.IntN(len(keys))], i)] = randomValue(random, depth)
	}
	return fields
}

func TestFormatWritesLargeObjectsAsTheLibraryDoes(t *testing.T) {
	for seed := range uint64(40) {
		fields := randomMap(rand.New(rand.NewPCG(seed, 0)), 6)
		want, err := yaml.Marshal(fields)
		require.NoError(t, err)
		require.Equal(t, string(want), manifest.Format(fields), "seed %d", seed)
		again, err := yaml.Marshal(fields)
		require.NoError(t, err)
		require.Equal(t, want, again, "seed %d: the fields were changed", seed)
	}
}
