package suggest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNearest(t *testing.T) {
	words := []string{"upgrade", "show", "set", "set-string", "three-way-merge", "reset-values", "reuse-values", "namespace"}
	for typed, want := range map[string]string{
		"upgraed": "upgrade", "Upgrade": "upgrade", "shwo": "show", "three-way": "three-way-merge", "set-str": "set-string", "resue-values": "reuse-values",
		"namspce": "namespace", "web": "", "sh": "", "apply": "", "": "",
	} {
		assert.Equal(t, want, Nearest(typed, words), typed)
	}
}
