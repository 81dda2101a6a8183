package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/plan"
)

// TestReference keeps docs/commands.md equal to the help. scripts/docs rewrites it.
func TestReference(t *testing.T) {
	t.Setenv("HELM_PLUGIN_NAME", "diff2")
	var page strings.Builder
	page.WriteString("# Commands\n\n```sh\nhelm diff2 upgrade --help\n```\n\n`scripts/docs` makes this page from the help.\n")
	root := (&app{}).rootCommand()
	shared := (&app{}).revisionCommand().Flags()
	ofUpgrade := (&app{}).upgradeCommand().Flags()
	for commands := root.Commands(); len(commands) > 0; commands = slices.Concat(commands[0].Commands(), commands[1:]) {
		command, own := commands[0], pflag.NewFlagSet("", pflag.ContinueOnError)
		var borrowed []string
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			isIn := func(set *pflag.FlagSet) bool {
				return set.Lookup(flag.Name) != nil && set.Lookup(flag.Name).Usage == flag.Usage
			}
			switch {
			case isIn(shared) || flag.Hidden:
			case isIn(ofUpgrade) && command.Name() != "upgrade":
				borrowed = append(borrowed, "`--"+flag.Name+"`")
			default:
				own.AddFlag(flag)
			}
		})
		fmt.Fprintf(&page, "\n## %s\n\n```text\n%s\n```\n\n%s.\n", strings.TrimPrefix(command.CommandPath(), "helm diff2 "), command.UseLine(), strings.TrimSuffix(cmp.Or(command.Long, command.Short), "."))
		if command.HasExample() {
			page.WriteString("\n```sh" + strings.ReplaceAll("\n"+command.Example, "\n  ", "\n") + "\n```\n")
		}
		page.WriteString(flagTable(own))
		if len(borrowed) > 0 {
			page.WriteString("\nAs in [`upgrade`](#upgrade): " + strings.Join(borrowed, ", ") + ".\n")
		}
	}
	page.WriteString("\n## Shared flags\n\nEvery command that makes a plan takes these, and Helm's global flags. `show` takes those about printing and the exit status.\n" + flagTable(shared))
	if os.Getenv("DIFF2_UPDATE") != "" {
		require.NoError(t, os.WriteFile("../docs/commands.md", []byte(page.String()), 0o644))
	}
	published, err := os.ReadFile("../docs/commands.md")
	require.NoError(t, err)
	assert.Equal(t, page.String(), string(published), "run scripts/docs")
}

// TestReferenceSchema does the same for the schema of the settings file.
func TestReferenceSchema(t *testing.T) {
	t.Setenv("HELM_PLUGIN_NAME", "diff2")
	schema, err := settingsKeys().Schema()
	require.NoError(t, err)
	if os.Getenv("DIFF2_UPDATE") != "" {
		require.NoError(t, os.WriteFile("../docs/settings.schema.json", schema, 0o644))
	}
	published, err := os.ReadFile("../docs/settings.schema.json")
	require.NoError(t, err)
	assert.Equal(t, string(schema), string(published), "run scripts/docs")
}

func flagTable(flags *pflag.FlagSet) string {
	table := ""
	flags.VisitAll(func(flag *pflag.Flag) {
		name, usage := "--"+flag.Name, flag.Usage
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		if !slices.Contains([]string{"", "false", "0", "[]"}, flag.DefValue) {
			usage += "; default " + flag.DefValue
		}
		if !flag.Hidden {
			table += fmt.Sprintf("| `%s` | %s |\n", name, usage)
		}
	})
	if table == "" {
		return ""
	}
	return "\n| flag | meaning |\n| --- | --- |\n" + table
}

func TestPluginHasThisVersion(t *testing.T) {
	plugin, err := os.ReadFile("../plugin.yaml")
	require.NoError(t, err)
	assert.Contains(t, string(plugin), "\nversion: \""+version+"\"\n")
}

func TestSamplesPinThisVersion(t *testing.T) {
	for _, path := range []string{"../docs/ci.md", "../docs/settings.md", "../templates/gitlab-ci.yml"} {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		pins := regexp.MustCompile(`/helm-diff2(?:@v|/v| --version v|:)([\d.]+)`).FindAllStringSubmatch(string(text), -1)
		assert.NotEmpty(t, pins, path)
		for _, pin := range pins {
			assert.Equal(t, version, pin[1], path)
		}
	}
}

func TestEveryCodeIsInTheManual(t *testing.T) {
	source, sourceErr := os.ReadFile("../plan/finding.go")
	manual, err := os.ReadFile("../docs/findings.md")
	require.NoError(t, errors.Join(sourceErr, err))
	codes := regexp.MustCompile(`Code = "(.*)"`).FindAllStringSubmatch(string(source), -1)
	require.NotEmpty(t, codes)
	for _, code := range codes {
		assert.Contains(t, string(manual), "\n### "+code[1]+"\n")
		assert.Contains(t, plan.Codes(), plan.Code(code[1]))
	}
}
