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
