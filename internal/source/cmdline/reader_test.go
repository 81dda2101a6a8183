package cmdline

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/source"
)

// batchWith returns the reader of a batch that was given these flags.
func batchWith(t *testing.T, args ...string) Reader {
	flags := Reader{}.newFlags("batch")
	require.NoError(t, flags.given.Parse(args))
	report := pflag.NewFlagSet("", pflag.ContinueOnError)
	report.StringP("output", "o", "", "")
	report.VarPF(NewChoice(new(string), "auto", "always"), "color", "", "").NoOptDefVal = "always"
	return Reader{Given: Values(flags.given), Report: []*pflag.Flag{report.Lookup("output"), report.Lookup("color")}, Output: Output{NamesKind: strings.EqualFold}}
}

func unitWith(reader Reader, args ...string) source.Unit {
	return reader.Unit(source.Release{Name: "web", Chart: "ours/web", Dir: "/platform", Args: args}, source.Checkout{})
}

func TestAReleasesFlagsComeOverThoseOfTheBatch(t *testing.T) {
	reader := batchWith(t, "--namespace=shop", "--api-versions=a/v1", "--three-way-merge", "--suppress=Job", "--show-secrets")

	plain := unitWith(reader)
	require.NoError(t, plain.Err)
	assert.Equal(t, "shop", plain.Namespace)
	assert.True(t, plain.Flags.ThreeWay)
	assert.Empty(t, plain.Rules.Suppress, "the batch applies its own")
	assert.Equal(t, diff.Show, plain.Diff.Secrets)

	own := unitWith(reader, "-n", "other", "--api-versions=b/v1", "-q", "--ca-file=ca.pem", "--color", "always", "-o", "json")
	require.NoError(t, own.Err)
	assert.Equal(t, "other", own.Namespace)
	assert.Equal(t, []string{"a/v1", "b/v1"}, own.Input.APIVersions)
	assert.Equal(t, []string{"Job", "Secret"}, own.Rules.Suppress)
	assert.Equal(t, diff.Redact, own.Diff.Secrets, "what is suppressed must reach no format")
	assert.Equal(t, filepath.Join(own.Dir, "ca.pem"), own.Input.Source.CAFile)
	assert.Equal(t, []string{"output"}, own.Rules.Unheeded)
}

func TestAReleaseWithBadFlagsIsStillNamed(t *testing.T) {
	for args, problem := range map[string]string{
		"--verssion=1":                   "did you mean --version?",
		"stray":                          "something that is not a flag",
		"--expect=plans":                 "holds for a whole batch",
		"--suppress-output-line-regex=(": "--suppress-output-line-regex:",
		"--allow=no-such-code":           "--allow:",
	} {
		unit := unitWith(batchWith(t), "--namespace=shop", args)
		assert.ErrorContains(t, unit.Err, problem)
		assert.Equal(t, "shop/web", unit.Release().String())
	}
}
