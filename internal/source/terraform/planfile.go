package terraform

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// planFile is what counts here of `terraform show -json`.
type planFile struct {
	FormatVersion   string                         `json:"format_version"`
	PlannedValues   *struct{}                      `json:"planned_values"`
	Errored         bool                           `json:"errored"`
	Variables       map[string]struct{ Value any } `json:"variables"`
	ResourceChanges []*resourceChange              `json:"resource_changes"`
	// DeferredChanges are left for a later plan.
	DeferredChanges []struct{}        `json:"deferred_changes"`
	OutputChanges   map[string]change `json:"output_changes"`
	// RelevantAttributes name the resources that some change refers to.
	RelevantAttributes []struct{ Resource string } `json:"relevant_attributes"`
	PriorState         struct {
		Values struct {
			RootModule stateModule `json:"root_module"`
		}
	} `json:"prior_state"`
	Configuration struct {
		Providers map[string]struct {
			Name, Alias string
			FullName    string `json:"full_name"`
		} `json:"provider_config"`
		RootModule module `json:"root_module"`
	}
}

type resourceChange struct {
	Address, Mode, Type, Name string
	ModuleAddress             string `json:"module_address"`
	ProviderName              string `json:"provider_name"`
	ActionReason              string `json:"action_reason"`
	Change                    change
}

// change has its marks in the shape of its values, with true for all that lies below.
type change struct {
	Actions         []string
	Before, After   any
	AfterUnknown    any `json:"after_unknown"`
	BeforeSensitive any `json:"before_sensitive"`
	AfterSensitive  any `json:"after_sensitive"`
	Importing       *struct{}
}

type stateModule struct {
	Resources []struct {
		Address, Mode, Type string
		Values              any
		SensitiveValues     any      `json:"sensitive_values"`
		DependsOn           []string `json:"depends_on"`
	}
	ChildModules []stateModule `json:"child_modules"`
}

// all returns the module and those below it.
func (m stateModule) all() []stateModule {
	modules := []stateModule{m}
	for i := 0; i < len(modules); i++ {
		modules = append(modules, modules[i].ChildModules...)
	}
	return modules
}

// parsePlan never quotes the text, which holds secrets. Its errors can follow the file's name.
func parsePlan(text string) (*planFile, error) {
	const cure = "; give --terraform what `terraform show -json PLANFILE` prints"
	file := &planFile{}
	err := json.Unmarshal([]byte(text), file)
	syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
	switch {
	case strings.TrimSpace(text) == "":
		return nil, errors.New("is empty" + cure)
	case strings.HasPrefix(text, "PK"):
		return nil, errors.New("is a plan in Terraform's own format" + cure)
	case isSyntax:
		return nil, fmt.Errorf("is not one JSON document, from byte %d on%s", syntax.Offset, cure)
	case err != nil || file.PlannedValues == nil || slices.Contains(file.ResourceChanges, nil):
		return nil, errors.New("is not the JSON of a plan" + cure)
	case !strings.HasPrefix(file.FormatVersion, "0.") && !strings.HasPrefix(file.FormatVersion, "1."):
		return nil, errors.New("has a format that is newer than version 1; update helm-diff2")
	case file.Errored:
		return nil, errors.New("is a plan that has failed, and so may lack changes; mend what Terraform has complained of")
	}
	return file, nil
}

const releaseType = "helm_release"

func (c *resourceChange) does(action string) bool { return slices.Contains(c.Change.Actions, action) }

// isRelease leaves out one that Terraform only forgets, which stays as it is.
func (c *resourceChange) isRelease() bool {
	return c.Mode == "managed" && c.Type == releaseType && (c.does("no-op") || c.writes() || c.does("delete"))
}

func (c *resourceChange) writes() bool { return c.does("create") || c.does("update") }

// program guesses the command by the registry that it uses unasked.
func (c *resourceChange) program() string {
	if strings.HasPrefix(c.ProviderName, "registry.opentofu.org/") {
		return "tofu"
	}
	return "terraform"
}

// otherChanges counts what the plan does beside the releases: "2 to add". A replacement counts twice, as it does in Terraform.
func (f *planFile) otherChanges() (counts []string) {
	number := map[string]int{"deferred": len(f.DeferredChanges)}
	for _, c := range f.ResourceChanges {
		if c.isRelease() {
			continue
		}
		for _, action := range c.Change.Actions {
			number[action]++
		}
		if c.Change.Importing != nil {
			number["import"]++
		}
	}
	for _, kind := range []struct{ action, words string }{
		{"import", "to import"}, {"create", "to add"}, {"update", "to change"}, {"delete", "to destroy"}, {"forget", "to forget"}, {"deferred", "deferred"},
	} {
		if number[kind.action] > 0 {
			counts = append(counts, fmt.Sprint(number[kind.action], " ", kind.words))
		}
	}
	return counts
}
