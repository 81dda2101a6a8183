package checkout

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyPathsIntoTheCheckoutAreRedirected(t *testing.T) {
	b := &Base{root: physical(t.TempDir()), working: physical(t.TempDir())}
	for _, around := range [][2]string{{"", ""}, {`readFile "`, `/a.txt"`}, {"ref+file://", "/a.yaml#/key"}, {"dir=", "/"}} {
		text := around[0] + b.working + around[1]
		assert.Equal(t, around[0]+b.root+around[1], b.AtBase(text))
		assert.Equal(t, text, b.AsDeployed(b.AtBase(text)))
	}
	for _, text := range []string{b.working + "-other/a", "/mnt" + b.working, "https://example.com" + b.working, b.root + "/a"} {
		assert.Equal(t, text, b.AtBase(text))
	}
}
