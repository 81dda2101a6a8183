package blame

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
)

func TestAccessOutweighsFiles(t *testing.T) {
	plain := errors.New("no luck")
	for name, c := range map[string]struct {
		cause   error
		onFiles bool
	}{
		"a typo":           {plain, true},
		"a missing file":   {&fs.PathError{Err: syscall.ENOENT}, true},
		"a download":       {OnAccess(plain), false},
		"a timeout":        {&deadline.ExceededError{}, false},
		"a failing disk":   {&fs.PathError{Err: syscall.EIO}, false},
		"one cause of two": {errors.Join(plain, OnAccess(plain)), false},
	} {
		err := OnFiles(fmt.Errorf("cannot build: %w", c.cause))
		assert.Equal(t, c.onFiles, IsOnFiles(err), name)
		assert.Equal(t, c.onFiles, IsOnFiles(OnFiles(Reworded(err, "hidden"))), name)
	}
	assert.False(t, IsOnFiles(plain))
}
