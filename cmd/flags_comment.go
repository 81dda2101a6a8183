package cmd

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/output/forge"
	"github.com/helm-diff2/helm-diff2/internal/output/report"
)

// commentFlags say where Markdown is posted, and in what shape.
type commentFlags struct {
	// address is that of a pull request, or true for the job's own, or false.
	address, marker string
	maxSize         int
}

func (c *commentFlags) register(f *pflag.FlagSet) {
	f.StringVar(&c.address, "comment", "false", "post the markdown to the job's pull request, or with --comment=`URL` to that one, and keep it up to date")
	f.Lookup("comment").NoOptDefVal = "true"
	f.IntVar(&c.maxSize, "max-size", 65536, "the most bytes that markdown may have")
	f.StringVar(&c.marker, "marker", "", "a name for the hidden marker of markdown, to keep several comments apart")
}

// commentFlagsIn finds them also in a command line that has a mistake.
func commentFlagsIn(arguments []string) commentFlags {
	var flags commentFlags
	f := pflag.NewFlagSet("", pflag.ContinueOnError)
	f.SetOutput(io.Discard)
	f.ParseErrorsAllowlist.UnknownFlags = true
	flags.register(f)
	if f.Parse(arguments) != nil {
		// The marker may be unread, and the comment without one is another job's.
		flags.address = "false"
	}
	return flags
}

func (c commentFlags) check() error {
	if c.maxSize < report.MinSize {
		return fmt.Errorf("--max-size %d is too small for a verdict; give at least %d", c.maxSize, report.MinSize)
	}
	if !report.ValidMarker(c.marker) {
		return fmt.Errorf("--marker %q: use up to 100 letters and digits, with single . _ / or - between them", c.marker)
	}
	return nil
}

func (c commentFlags) asked() bool {
	asked, err := strconv.ParseBool(c.address)
	return asked || err != nil
}

// pullRequest returns nil if no comment is asked for.
func (c commentFlags) pullRequest() (*forge.PullRequest, error) {
	address := c.address
	if address == "" {
		return nil, errors.New("--comment= names no pull request; give its address, or --comment alone for the job's own")
	}
	if !c.asked() {
		return nil, nil
	}
	if _, err := strconv.ParseBool(address); err == nil {
		address = ""
	}
	pull, err := forge.Find(address, os.Getenv)
	if err != nil {
		return nil, fmt.Errorf("--comment: %w", err)
	}
	return pull, nil
}
