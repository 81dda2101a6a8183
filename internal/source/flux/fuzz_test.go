package flux

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzRead wants an error or entries of any file, and never a panic.
func FuzzRead(f *testing.F) {
	f.Add(chartRepository() + releasing("web", "valuesFrom: [{kind: ConfigMap, name: a, targetPath: 'b[0]', valuesKey: c}], dependsOn: [{name: b}]") +
		declare(kindConfigMap, "a", "data: {c: d}"))
	f.Add(applying("apps", "postBuild: {substitute: {a: b}}, ignore: [{paths: [/spec/0], target: {kind: A}}], images: [{name: a}], components: [b]"))
	f.Add(declare(kindKustomization, "apps", "spec: {sourceRef: {kind: ExternalArtifact, name: apps}}") + declare(kindArtifactGenerator, "all",
		`spec: {sources: [{alias: a, kind: GitRepository, name: flux-system}], pathPattern: "@a/{b}", artifacts: [{name: "{b}", copy: [{from: "@a/{b}/**", to: "@artifact/"}]}]}`))
	f.Fuzz(func(t *testing.T, text string) {
		t.Chdir(files{"cluster/all.yaml": text, "apps/a.yaml": declare(kindConfigMap, "b", "data: {c: '${a}'}")}.write(t))
		// Nothing is to be cloned.
		t.Setenv("GIT_ALLOW_PROTOCOL", "none")
		all, _ := readIn(t, nil)
		for _, entry := range all {
			require.True(t, entry.Parts != nil || entry.Unrenderable != nil)
		}
	})
}

func FuzzWordsAreReplacedAsInText(f *testing.F) {
	f.Add("${a}.example.com", "shop")
	f.Add("${b:=enabled}", "")
	f.Add("$${a}", "1e3")
	f.Fuzz(func(t *testing.T, text, value string) {
		fields := map[string]any{"items": []any{text}}
		lookUp := func(name string) (string, bool) { return map[string]string{"a": value}[name], true }
		if quick, isSimple := replaceInWords(fields, lookUp); isSimple && consistsOf(text, wordSigns+"${}:=") {
			slow, err := replaceInText(fields, lookUp)
			require.NoError(t, err)
			require.Equal(t, slow, quick)
		}
	})
}
