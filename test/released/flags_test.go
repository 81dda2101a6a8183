package released

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/exitcode"
)

type flagGroup struct {
	Commands []string       `json:"commands"`
	Flags    []releasedFlag `json:"flags"`
}

type releasedFlag struct {
	Name   string   `json:"name"`
	Short  string   `json:"short"`
	Alone  bool     `json:"alone"`
	Values []string `json:"values"`
}

func (f releasedFlag) spellings() []string {
	if f.Short == "" {
		return []string{"--" + f.Name}
	}
	return []string{"--" + f.Name, "-" + f.Short}
}

func (f releasedFlag) values() []string {
	if len(f.Values) == 0 {
		return []string{"true", "false"}
	}
	return f.Values
}

func TestFlags(t *testing.T) {
	var groups []flagGroup
	require.NoError(t, yaml.UnmarshalStrict([]byte(read(t, "testdata/flags.yaml")), &groups))
	flagsOf := map[string][]releasedFlag{}
	for _, group := range groups {
		for _, command := range group.Commands {
			flagsOf[command] = append(flagsOf[command], group.Flags...)
		}
	}
	require.NotEmpty(t, flagsOf)
	for command, flags := range flagsOf {
		t.Run(command, func(t *testing.T) { checkCommand(t, command, flags) })
	}
}

func checkCommand(t *testing.T, command string, flags []releasedFlag) {
	diff2 := newProgram(t)
	// With --help the line is parsed, and nothing is run.
	parse := func(arguments ...string) result {
		return diff2.run(t, slices.Concat(strings.Fields(command), []string{"--help=true"}, arguments)...)
	}
	help := parse("-h").stdout
	// A command that is gone would be taken for the name of a release, and give the help of the root.
	require.Contains(t, help, "Usage:\n  "+command+" ", "the command is gone")
	require.Equal(t, exitcode.Failed, parse("--never-released").outcome, "any flag is taken, so this test can tell nothing")

	for _, flag := range flags {
		for _, spelling := range flag.spellings() {
			for _, value := range flag.values() {
				got := parse(spelling + "=" + value)
				assert.Equal(t, exitcode.Finished, got.outcome, "%s=%s: %s", spelling, value, got.stderr)
			}
			// A flag that can stand alone no longer takes the next word for its value, and the other way round.
			standsAlone := parse(spelling).outcome == exitcode.Finished
			assert.Equal(t, flag.Alone, standsAlone, "whether %s can stand alone", spelling)
		}
		if flag.Short != "" && strings.Contains(help, " -"+flag.Short+", --") {
			assert.Contains(t, help, " -"+flag.Short+", --"+flag.Name+" ", "-%s stands for another flag", flag.Short)
		}
	}
}
