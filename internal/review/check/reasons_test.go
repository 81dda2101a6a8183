package check

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
)

// declared returns the names of the types in a package whose comment, or that of their group, has the word.
func declared(t *testing.T, folder, word string) (names []string) {
	files, err := filepath.Glob(filepath.Join(folder, "*.go"))
	require.NoError(t, err)
	calls := regexp.MustCompile(`\b[Tt]he ` + word + `s?\b`)
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		require.NoError(t, err)
		for _, declaration := range file.Decls {
			group, isGeneral := declaration.(*ast.GenDecl)
			for i := 0; isGeneral && group.Tok == token.TYPE && i < len(group.Specs); i++ {
				if spec := group.Specs[i].(*ast.TypeSpec); spec.Name.IsExported() && calls.MatchString(group.Doc.Text()+spec.Doc.Text()) {
					names = append(names, filepath.Base(folder)+"."+spec.Name.Name)
				}
			}
		}
	}
	return names
}

// The compiler cannot tell that a type switch is whole.
func TestEveryReasonHasItsWords(t *testing.T) {
	source, err := os.ReadFile("reasons.go")
	require.NoError(t, err)
	reasons := declared(t, "../../deploy", "objection")
	for _, word := range []string{"Cause", "Condition", "Excuse"} {
		reasons = append(reasons, declared(t, "../../simulate", word)...)
	}
	assert.Greater(t, len(reasons), 40)
	for _, reason := range reasons {
		assert.True(t, strings.Contains(string(source), "case "+reason+":"), reason)
	}
	for kind := range simulate.NamespaceMustBeCreated + 1 {
		assert.NotEmpty(t, gapText(simulate.Gap{Kind: kind}), kind)
	}
	for because := deploy.NotKept + 1; because <= deploy.DeletionRefused; because++ {
		assert.NotEmpty(t, (&Input{}).whyKept(deploy.Kept{Because: because}), because)
	}
}
