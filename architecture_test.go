package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/helm-diff2/helm-diff2/"

// layers is the order of ARCHITECTURE.md. A package imports only those of its own layer and of the layers above it here.
// An entry stands for the packages below it too, unless a longer one names them.
func layers() [][]string {
	return [][]string{
		{"internal/support", "exitcode"},
		{"manifest", "plan"},
		{"diff", "internal/review/secrets", "internal/simulate/cluster", "internal/simulate/crd", "internal/simulate/admission", "internal/simulate/merge"},
		{"internal/render/helm", "internal/render/valuereads"},
		{"internal/repo"},
		{"internal/render"},
		{"internal/deploy"},
		{"internal/simulate"},
		{"internal/review"},
		{"internal/source"},
		{"internal/run"},
		{"internal/output"},
		{"cmd"},
	}
}

func within(name, folder string) bool { return name == folder || strings.HasPrefix(name, folder+"/") }

// layerOf is -1 for a package that no layer has.
func layerOf(name string) int {
	layer, longest := -1, 0
	for i, folders := range layers() {
		for _, folder := range folders {
			if within(name, folder) && len(folder) > longest {
				layer, longest = i, len(folder)
			}
		}
	}
	return layer
}

func TestImports(t *testing.T) {
	const helmSDK, clientGo = "helm.sh/helm/", "k8s.io/client-go"
	output, err := exec.Command("go", "list", "-f", `{{.ImportPath}}|{{join .Imports " "}}|{{join .Deps " "}}`,
		"./internal/...", "./cmd", "./diff", "./exitcode", "./manifest", "./plan").Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(output)) {
		columns := strings.Split(line, "|")
		name, imports, dependencies := strings.TrimPrefix(columns[0], module), columns[1], columns[2]
		isIn := func(folders ...string) bool {
			return slices.ContainsFunc(folders, func(folder string) bool { return within(name, folder) })
		}
		require.GreaterOrEqual(t, layerOf(name), 0, "%s is in no layer", name)
		for imported := range strings.FieldsSeq(imports) {
			if imported, isOwn := strings.CutPrefix(imported, module); isOwn {
				assert.LessOrEqual(t, layerOf(imported), layerOf(name), "%s imports %s", name, imported)
			}
		}
		if !isIn("internal/render/helm/v3", "internal/render/helm/v4") {
			assert.NotContains(t, imports, helmSDK, name)
		}
		if isIn("internal/deploy", "internal/simulate", "internal/review") && name != "internal/simulate/simulatetest" {
			assert.NotContains(t, dependencies, helmSDK, name)
		}
		// The checks word a deployer's notes, and so know their types.
		if isIn("internal/simulate", "internal/review") && !isIn("internal/simulate/simulatetest", "internal/review/check") {
			assert.NotContains(t, imports, module+"internal/deploy/", "%s knows a deployer", name)
		}
		// These work on a saved plan too, and other programs import the public ones.
		if isIn("internal/output", "diff", "exitcode", "manifest", "plan") {
			assert.NotContains(t, dependencies, helmSDK, name)
			assert.NotContains(t, dependencies, clientGo, name)
		}
	}
}

// sources returns the program's Go files below a folder.
func sources(t *testing.T, folder string) (files []string) {
	require.NoError(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			files = append(files, path)
		}
		return err
	}))
	return files
}

func TestTheSimulatorNamesNoOtherDeployer(t *testing.T) {
	for _, path := range sources(t, "internal/simulate") {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.NotRegexp(t, `(?i)\bflux|\bargo`, string(text), path)
	}
}

func TestNoTypeHasMoreThanFortyMethods(t *testing.T) {
	methods := map[string]int{}
	for _, path := range slices.Concat(sources(t, "internal"), sources(t, "cmd")) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for _, declaration := range file.Decls {
			if method, isFunction := declaration.(*ast.FuncDecl); isFunction && method.Recv != nil {
				// The first name in a receiver is that of its type.
				for node := range ast.Preorder(method.Recv.List[0].Type) {
					if name, isName := node.(*ast.Ident); isName {
						methods[filepath.Dir(path)+"."+name.Name]++
						break
					}
				}
			}
		}
	}
	for name, count := range methods {
		assert.LessOrEqual(t, count, 40, name)
	}
}
