package admission

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestClassesAreFilledIn(t *testing.T) {
	const marked = `annotations: {ingressclass.kubernetes.io/is-default-class: "true"}`
	classes := map[string][]map[string]any{
		"PriorityClass": {
			parse(t, `{metadata: {name: high}, value: 9, globalDefault: true}`), parse(t, `{metadata: {name: usual}, value: 5, globalDefault: true}`),
			parse(t, `{metadata: {name: low}, value: 1}`),
		},
		"IngressClass": {
			parse(t, `metadata: {name: a, creationTimestamp: "2020-01-01T00:00:00Z", `+marked+`}`),
			parse(t, `metadata: {name: b, creationTimestamp: "2021-01-01T00:00:00Z", `+marked+`}`), parse(t, `metadata: {name: c}`),
		},
	}
	defaults := Defaults(func(_, kind string) ([]map[string]any, bool) { return classes[kind], true })
	const pod, ingress = `apiVersion: v1, kind: Pod`, `apiVersion: networking.k8s.io/v1, kind: Ingress`
	for _, c := range []struct {
		object, field string
		want          any
	}{
		{pod, "spec.priorityClassName", "usual"},
		{pod + ", spec: {priorityClassName: low}", "spec.priority", int64(1)},
		{pod + ", metadata: {uid: live}", "spec.priorityClassName", nil},
		{ingress, "spec.ingressClassName", "b"},
		{ingress + ", metadata: {annotations: {kubernetes.io/ingress.class: a}}", "spec.ingressClassName", nil},
	} {
		assert.Equal(t, c.want, pathOf(c.field).Get(defaults.FillIn(parse(t, "{"+c.object+"}"), false).Object), c.object)
	}
}
