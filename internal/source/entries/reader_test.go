package entries

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/manifest"
)

func TestOnlyTheSameInputsShareARender(t *testing.T) {
	var renders searchRenders
	renderedBy := func(side string, entry gitops.Entry, failure error) string {
		objects, err := renders.once(func(context.Context, gitops.Entry) ([]*manifest.Object, error) {
			return []*manifest.Object{{Name: side}}, failure
		})(t.Context(), entry)
		if err != nil {
			return err.Error()
		}
		return objects[0].Name
	}
	for want, sides := range map[string][2]gitops.Entry{
		"base":         {{Name: "a", Inputs: "1"}, {Name: "a", Inputs: "1"}},
		"other inputs": {{Name: "b", Inputs: "1"}, {Name: "b", Inputs: "2"}},
		"another name": {{Name: "c", Inputs: "1"}, {Name: "d", Inputs: "1"}},
		"no inputs":    {{Name: "e"}, {Name: "e"}},
	} {
		renderedBy("base", sides[0], nil)
		head := want
		if want == "base" {
			head = "head"
		}
		assert.Equal(t, want, renderedBy(head, sides[1], nil))
	}
	broken := gitops.Entry{Name: "f", Inputs: "1"}
	renderedBy("base", broken, errors.New("of the base"))
	assert.Equal(t, "of the head", renderedBy("head", broken, errors.New("of the head")))
}
