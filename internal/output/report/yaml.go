package report

import (
	"bytes"

	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/plan"
)

// writeYAML is to json what the two are to each other in `helm upgrade --output`.
func writeYAML(out *bytes.Buffer, p plan.Plan, options Options) error {
	text, err := yaml.Marshal(append([]row{}, rows(p, options)...))
	out.Write(text)
	return err
}
