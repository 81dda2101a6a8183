package merge

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

func TestOwners(t *testing.T) {
	const tcp, udp = `'k:{"port":53,"protocol":"TCP"}'`, `'k:{"port":53,"protocol":"UDP"}'`
	live := gadgets().object(t, managedBy(
		updated("operator", `f:spec: {f:size: {}, f:ports: {`+udp+`: {f:open: {}}}, f:tags: {'v:"b"': {}}}`),
		applied("helm", `f:spec: {.: {}, f:size: {}, f:args: {}, f:ports: {`+tcp+`: {.: {}, f:open: {}}}, f:tags: {'v:"a"': {}}}`),
		updated("helm", `f:spec: {f:size: {}}`),
		updated("idle", ``),
	)+`spec: {size: 1, colour: grey, args: [-v], tags: [a, b],
		ports: [{port: 53, protocol: TCP, open: true}, {port: 53, protocol: UDP, open: true}]}`)
	spec := fieldpath.Path{}.Key("spec")
	for name, c := range map[string]struct {
		path fieldpath.Path
		want []string
	}{
		"the object":                  {nil, []string{"helm", "idle", "operator"}},
		"a shared field":              {spec.Key("size"), []string{"helm", "operator"}},
		"a default":                   {spec.Key("colour"), nil},
		"a list whose parts they own": {spec.Key("ports"), []string{"helm", "operator"}},
		"an item, by its keys":        {spec.Key("ports").Item(0, nil).Key("open"), []string{"helm"}},
		"an item with one other key":  {spec.Key("ports").Item(1, nil).Key("open"), []string{"operator"}},
		"an item that is not there":   {spec.Key("ports").Item(2, nil), nil},
		"an item of a set":            {spec.Key("tags").Item(1, nil), []string{"operator"}},
		"an item of an atomic list":   {spec.Key("args").Item(0, nil), []string{"helm"}},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, OwnersOf(live).Of(c.path)) })
	}
	assert.Empty(t, OwnersOf(nil).Of(spec))
}
