package why

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzChangelog(f *testing.F) {
	f.Add("- kind: added\n  description: A probe\n- A sentence")
	f.Add("- Fixed: a colon: twice\r\n- \n- [")
	f.Fuzz(func(t *testing.T, text string) {
		for _, entry := range entriesOf(text) {
			require.NotEmpty(t, entry.Description)
		}
	})
}
