package released

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	module    = "github.com/helm-diff2/helm-diff2/"
	namesFile = "testdata/names.txt"
)

// TestExportedNames first adds today's names to the file if it is run with `-args record`. It never takes one out.
func TestExportedNames(t *testing.T) {
	var current []string
	for _, name := range []string{"cmd", "diff", "exitcode", "manifest", "plan"} {
		current = append(current, describePackage(load(t, module+name))...)
	}
	if slices.Contains(flag.Args(), "record") {
		all := slices.Concat(recordedLines(t, namesFile), current)
		slices.Sort(all)
		require.NoError(t, os.WriteFile(namesFile, []byte(strings.Join(slices.Compact(all), "\n")+"\n"), 0o644))
	}
	gone := slices.DeleteFunc(recordedLines(t, namesFile), func(line string) bool { return slices.Contains(current, line) })
	assert.Empty(t, strings.Join(gone, "\n"), "these were released, and are gone or have changed")
}

// load reads a package as the compiler hands it to those that import it.
func load(t *testing.T, path string) *types.Package {
	t.Helper()
	compiled, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path).Output()
	require.NoError(t, err, path)
	open := func(string) (io.ReadCloser, error) { return os.Open(strings.TrimSpace(string(compiled))) }
	loaded, err := importer.ForCompiler(token.NewFileSet(), "gc", open).Import(path)
	require.NoError(t, err, path)
	return loaded
}

// describePackage gives a line for each thing that a caller can rely on, so that an addition changes no line.
func describePackage(pkg *types.Package) []string {
	var lines []string
	for _, name := range pkg.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		qualified := pkg.Name() + "." + name
		switch object := pkg.Scope().Lookup(name).(type) {
		case *types.Const:
			lines = append(lines, fmt.Sprintf("%s const %s = %s", qualified, describe(object.Type()), object.Val().ExactString()))
		case *types.Var:
			lines = append(lines, qualified+" var "+describe(object.Type()))
		case *types.Func:
			lines = append(lines, qualified+" "+describe(object.Type()))
		case *types.TypeName:
			lines = slices.Concat(lines, describeType(qualified, object.Type()), describeMethods(qualified, object.Type()))
		}
	}
	return lines
}

func describeType(name string, of types.Type) []string {
	structure, isStruct := of.Underlying().(*types.Struct)
	if !isStruct {
		return []string{name + " type " + describe(of.Underlying())}
	}
	lines := []string{name + " type struct"}
	// A new field of a slice or a map breaks those who compare the struct, or make it a key.
	if types.Comparable(of) {
		lines = append(lines, name+" is comparable")
	}
	for field := range structure.Fields() {
		if !field.Exported() {
			continue
		}
		lines = append(lines, name+"."+field.Name()+" field "+describe(field.Type()))
		if field.Embedded() {
			lines = append(lines, name+"."+field.Name()+" is embedded")
		}
	}
	return lines
}

// describeMethods lists a value's methods for its pointer too, so that a method may move from the pointer to the value.
func describeMethods(name string, of types.Type) []string {
	var lines []string
	for receiver, receiverType := range map[string]types.Type{"value": of, "pointer": types.NewPointer(of)} {
		for method := range types.NewMethodSet(receiverType).Methods() {
			if method.Obj().Exported() {
				lines = append(lines, fmt.Sprintf("%s.%s method of the %s, %s", name, method.Obj().Name(), receiver, describe(method.Type())))
			}
		}
	}
	return lines
}

func describe(of types.Type) string {
	return types.TypeString(withoutParameterNames(of), (*types.Package).Name)
}

// withoutParameterNames leaves out what no caller can rely on.
func withoutParameterNames(of types.Type) types.Type {
	signature, isFunc := of.(*types.Signature)
	if !isFunc {
		return of
	}
	unnamed := func(tuple *types.Tuple) *types.Tuple {
		var variables []*types.Var
		for variable := range tuple.Variables() {
			variables = append(variables, types.NewParam(token.NoPos, nil, "", withoutParameterNames(variable.Type())))
		}
		return types.NewTuple(variables...)
	}
	return types.NewSignatureType(nil, nil, nil, unnamed(signature.Params()), unnamed(signature.Results()), signature.Variadic())
}
