package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// blocks returns the fenced blocks of one language in a page of the manual.
func blocks(t *testing.T, page, language string) []string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(world.root, page))
	require.NoError(t, err)
	var found []string
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(string(text), -1) {
		found = append(found, match[1])
	}
	require.NotEmpty(t, found)
	return found
}

func TestREADMEShowsTodaysComment(t *testing.T) {
	t.Parallel()
	readme, err := os.ReadFile(filepath.Join(world.root, "README.md"))
	require.NoError(t, err)
	examples := filepath.Join(world.root, "examples")
	underBothHelms(t, func(t *testing.T, u *user) {
		comment := u.must("diff2", "local", examples+"/shop-1.0.0", examples+"/shop-1.1.0", "--release", "web", "-n", "shop", "--output", "markdown", "-C", "1")
		assert.Contains(t, string(readme), comment, "run scripts/docs")
	})
}

// TestWorkflowsPassActionlint also holds the manual's use of the action against its inputs.
func TestWorkflowsPassActionlint(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm4)
	workflows, err := filepath.Glob(filepath.Join(world.root, ".github", "workflows", "*.yaml"))
	require.NoError(t, err)
	examples := blocks(t, "docs/ci.md", "yaml")
	for i, example := range examples {
		switch {
		case strings.HasPrefix(example, "include:"):
			continue
		case strings.HasPrefix(example, "      - "):
			example = examples[0] + example
		}
		name := ".github/workflows/" + strconv.Itoa(i) + ".yaml"
		u.write(name, regexp.MustCompile(`helm-diff2/helm-diff2@\S+`).ReplaceAllString(example, "./"))
		workflows = append(workflows, name)
	}
	u.must("cp", filepath.Join(world.root, "action.yml"), ".")
	u.must("git", "init", "-q")
	u.must(append([]string{need(t, "actionlint")}, workflows...)...)
}
