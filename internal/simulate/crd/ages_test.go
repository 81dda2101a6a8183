package crd_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/manifest"
)

func TestAnAgeIsRememberedUntilEitherSideChanges(t *testing.T) {
	live := func(uid string, generation int64) map[string]any {
		return map[string]any{"metadata": map[string]any{"uid": uid, "generation": generation}}
	}
	ages, written := crd.Ages(t.TempDir()), &manifest.Object{Text: "one"}
	ages.Add(written, live("a", 1), crd.Older)
	age, known := ages.Of(written, live("a", 1))
	assert.True(t, known)
	assert.Equal(t, crd.Older, age)

	for name, ask := range map[string]func() (crd.Age, bool){
		"the CRD is edited":    func() (crd.Age, bool) { return ages.Of(written, live("a", 2)) },
		"the CRD is made anew": func() (crd.Age, bool) { return ages.Of(written, live("b", 1)) },
		"the file is edited":   func() (crd.Age, bool) { return ages.Of(&manifest.Object{Text: "two"}, live("a", 1)) },
		"there is no cache":    func() (crd.Age, bool) { return crd.Ages("").Of(written, live("a", 1)) },
	} {
		_, known := ask()
		assert.False(t, known, name)
	}
}
