package report

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/helm-diff2/helm-diff2/plan"
)

// row is an object as the json and template formats know it. Templates use these field names.
type row struct {
	API       string `json:"api"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Change    string `json:"change"`
	// Target and Environment are set where a plan spans several.
	Target      string `json:"target,omitempty"`
	Environment string `json:"environment,omitempty"`
}

func rows(p plan.Plan, options Options) []row {
	var all []row
	for _, release := range p.Releases {
		for _, e := range listed(release, options) {
			all = append(all, row{API: e.api, Kind: e.Kind, Namespace: e.namespace, Name: e.name, Change: e.style().changeType, Target: release.Target, Environment: release.Environment})
		}
	}
	return all
}

// writeJSON keeps helm-diff's layout, in which the objects are indented and the list is not.
func writeJSON(out *bytes.Buffer, p plan.Plan, options Options) error {
	var objects [][]byte
	for _, r := range rows(p, options) {
		object, err := json.MarshalIndent(r, "", "  ")
		if err != nil {
			return err
		}
		objects = append(objects, object)
	}
	fmt.Fprintf(out, "[%s]\n", bytes.Join(objects, []byte(",")))
	return nil
}
