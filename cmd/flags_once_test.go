package cmd

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
)

func TestEachFlagAddsUpOrIsTakenOnce(t *testing.T) {
	// With these the last value wins, as it does in Helm and in helm-diff.
	theirs := strings.Fields(`allow-unreleased ca-file cascade cert-file color context create-namespace debug dependency-update
		detailed-exitcode devel disable-validation dry-run enable-dns find-renames force force-conflicts force-replace history-max
		ignore-not-found include-crds include-tests insecure-skip-tls-verify install keep-history key-file keyring kube-context kube-version
		kubeconfig namespace no-color no-hooks normalize-manifests output pass-credentials password plain-http post-renderer release repo
		reset-then-reuse-values reset-values reuse-values server-side show-secrets show-secrets-decoded skip-crds skip-schema-validation
		strip-trailing-cr suppress-secrets take-ownership three-way-merge timeout username verify version
		diff-tool revision storage-namespace three-way-merge-mode atomic rollback-on-failure wait wait-for-jobs`)
	for _, command := range new(app).rootCommand().Commands() {
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			_, isList := flag.Value.(pflag.SliceValue)
			_, isOnce := flag.Value.(onceValue)
			addsUp := isList || strings.HasSuffix(flag.Name, "fail-on")
			assert.True(t, addsUp || isOnce || flag.Hidden || slices.Contains(theirs, flag.Name), "--%s of %s", flag.Name, command.Name())
		})
	}
}

func TestASecondValueIsRefused(t *testing.T) {
	parse := func(args ...string) error {
		command, _, err := new(app).rootCommand().Find([]string{"batch"})
		require.NoError(t, err)
		return command.Flags().Parse(args)
	}
	assert.Contains(t, cmdline.Problem(parse("--base=main", "--base=next")), "--base is given twice")
	assert.NoError(t, parse("--base=main", "--base=main", "--comment", "--comment=true", "--output=json", "--output=simple"))
}
