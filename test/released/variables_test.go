package released

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const projectRoot = "../.."

func TestVariablesHaveTheirEffect(t *testing.T) {
	bin := t.TempDir()
	output, err := exec.Command("go", "build", "-o", filepath.Join(bin, "diff2"), projectRoot).CombinedOutput()
	require.NoError(t, err, "%s", output)
	testscript.Run(t, testscript.Params{
		Files: []string{"testdata/variables.txtar"},
		Setup: func(env *testscript.Env) error {
			// With no helm on PATH, the built-in one is used.
			env.Setenv("PATH", bin)
			return nil
		},
	})
}

// The effect of these shows only with a cluster, a terminal, a keyring or a pull request, so here the program only has to know them.
func TestOtherVariablesAreInTheProgram(t *testing.T) {
	literals := stringLiterals(t, "cmd", "exitcode", "internal")
	for _, name := range []string{
		"HELM_DIFF_USE_UPGRADE_DRY_RUN", "HELM_DIFF_FORCE_CONFLICTS", "HELM_DRIVER", "HELM_DRIVER_SQL_CONNECTION_STRING",
		"NO_COLOR", "TERM", "GNUPGHOME", "HELM_DIFF_CHECK_PERMISSIONS", "HELM_DIFF_CHECK_IMAGES", "HELM_DIFF_STEP_OUTPUTS",
		"GITHUB_TOKEN", "GH_TOKEN", "GITHUB_API_URL", "GITLAB_TOKEN", "CI_API_V4_URL", "CI_MERGE_REQUEST_IID",
	} {
		assert.True(t, literals[name], "nothing reads %s", name)
	}
}

func TestVariablesOfTheInstallHooks(t *testing.T) {
	for _, name := range []string{"HELM_DIFF_RELEASE_URL", "HELM_DIFF_BUILD"} {
		assert.Regexp(t, `\$\{?`+name+`\b`, read(t, filepath.Join(projectRoot, "scripts", "install")))
		assert.Regexp(t, `\$env:`+name+`\b`, read(t, filepath.Join(projectRoot, "scripts", "install.ps1")))
	}
}

// stringLiterals returns those of the program's code below the folders. A name in a comment or a message is not among them.
func stringLiterals(t *testing.T, folders ...string) map[string]bool {
	literals := map[string]bool{}
	collect := func(path string, _ fs.DirEntry, err error) error {
		isProgram := strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go")
		if err != nil || !isProgram {
			return err
		}
		source := []byte(read(t, path))
		var tokens scanner.Scanner
		tokens.Init(token.NewFileSet().AddFile(path, -1, len(source)), source, nil, 0)
		for _, kind, text := tokens.Scan(); kind != token.EOF; _, kind, text = tokens.Scan() {
			if value, err := strconv.Unquote(text); err == nil {
				literals[value] = true
			}
		}
		return nil
	}
	for _, folder := range folders {
		require.NoError(t, filepath.WalkDir(filepath.Join(projectRoot, folder), collect))
	}
	return literals
}
