package checkout

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// IsPipe reports whether a path stands for what the shell hands over, and for no file that a commit could have.
func IsPipe(path string) bool {
	if path == "-" || path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/") || filepath.Dir(path) == "/proc/self/fd" {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode()&fs.ModeNamedPipe != 0
}

// RefusePipe returns an error for a pipe that would serve both sides, and so hide any change in what it is made from.
func RefusePipe(path string) error {
	if !IsPipe(path) {
		return nil
	}
	return fmt.Errorf("%s is piped in, so --base cannot tell what it held at the base; name the file in the repository, or one outside it that is meant for both sides", path)
}
