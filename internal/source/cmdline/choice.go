package cmdline

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Choice is a flag that takes one of a few words.
type Choice struct {
	value *string
	// words maps each spelling to the value that it stands for. names are those to offer.
	words map[string]string
	names string
}

// NewChoice returns one of these words, and sets the value to the initial one.
func NewChoice(value *string, initial string, words ...string) *Choice {
	c := &Choice{value: value, words: map[string]string{}, names: strings.Join(words, ", ")}
	for _, word := range words {
		c.words[word] = word
	}
	*value = initial
	return c
}

// WithBool lets true and false, in all their spellings, stand for two of the words.
func (c *Choice) WithBool(yes, no string) *Choice {
	c.words["true"], c.words["false"] = yes, no
	return c
}

// Words returns all that it takes, sorted.
func (c *Choice) Words() []string { return slices.Sorted(maps.Keys(c.words)) }

// Set takes one of the words.
func (c *Choice) Set(text string) error {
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

func (c *Choice) String() string { return *c.value }

// Type is what the help calls its value.
func (*Choice) Type() string { return "string" }
