// Command diff2 is the Helm plugin that says what `helm upgrade` will do, and whether it will work.
package main

import (
	"os"

	"github.com/helm-diff2/helm-diff2/cmd"
	"github.com/helm-diff2/helm-diff2/exitcode"
)

func main() {
	os.Exit(exitcode.Run(cmd.Main))
}
