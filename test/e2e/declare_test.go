package e2e

import "fmt"

const (
	ofTerraform = "batch --terraform terraform.json"
	ofCharts    = "batch --charts new"
	ofSettings  = "batch --target listed --target terraform --max-impact review --also-fail-on image-missing"
)

// declareForTerraform has Terraform update the release r from the chart old to the chart new, and the settings file name that plan
// and list.yaml. The words are sensitive values of the two sides.
func (u *user) declareForTerraform(oldWord, newWord string) {
	release := func(chart, word string) string {
		return fmt.Sprintf(`{"name": "r", "namespace": "@NS@", "chart": %q, "take_ownership": false, "metadata": {"revision": 2, "version": "1.0.0"},
			"set_sensitive": [{"name": "word", "value": %q}]}`, chart, word)
	}
	u.write("terraform.json", `{"format_version": "1.2", "planned_values": {}, "configuration": {}, "resource_changes": [{"address": "helm_release.r",
		"mode": "managed", "type": "helm_release", "change": {"actions": ["update"], "before": `+release("./old", oldWord)+`, "after": `+release("./new", newWord)+`}}]}`)
	u.write(".helm-diff2.yaml", "targets: {listed: {file: list.yaml}, terraform: {terraform: terraform.json}}")
}
