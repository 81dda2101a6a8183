package cmd

import (
	"fmt"
	"strconv"
	"strings"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value *string
	// words maps each spelling to the value that it stands for. names are those to offer.
	words map[string]string
	names string
}

func newChoice(value *string, initial string, words ...string) *choice {
	c := &choice{value: value, words: map[string]string{}, names: strings.Join(words, ", ")}
	for _, word := range words {
		c.words[word] = word
	}
	*value = initial
	return c
}

// withBool lets true and false, in all their spellings, stand for two of the words.
func (c *choice) withBool(yes, no string) *choice {
	c.words["true"], c.words["false"] = yes, no
	return c
}

func (c *choice) Set(text string) error {
	if truth, err := strconv.ParseBool(text); err == nil {
		text = strconv.FormatBool(truth)
	}
	value, known := c.words[text]
	if !known {
		return fmt.Errorf("choose one of %s", c.names)
	}
	*c.value = value
	return nil
}

func (c *choice) String() string { return *c.value }

func (*choice) Type() string { return "string" }
