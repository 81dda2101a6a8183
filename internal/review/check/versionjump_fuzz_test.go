package check

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
)

func FuzzImageTags(f *testing.F) {
	f.Add("registry.example.com:5000/postgres:15.4-alpine", "postgres:16@sha256:abc")
	f.Add("db:2024.1.999999999", "db:pg9_x")
	f.Fuzz(func(t *testing.T, a, b string) {
		one, other := admission.ParseImage(a), admission.ParseImage(b)
		require.NotContains(t, one.Tag, "/")
		require.True(t, strings.HasPrefix(a, one.Repository))
		require.Empty(t, jump(one, one))
		other.Repository, one.Repository = "db", "db"
		if strings.HasPrefix(jump(one, other), "db goes up") {
			require.True(t, strings.HasPrefix(jump(other, one), "db goes down"))
		}
	})
}
