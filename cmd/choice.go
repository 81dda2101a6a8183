package cmd

import "github.com/helm-diff2/helm-diff2/internal/source/cmdline"

// choice is a flag of the report that takes one of a few words.
type choice struct{ *cmdline.Choice }

func newChoice(value *string, initial string, words ...string) choice {
	return choice{cmdline.NewChoice(value, initial, words...)}
}

func (c choice) withBool(yes, no string) choice { return choice{c.WithBool(yes, no)} }
