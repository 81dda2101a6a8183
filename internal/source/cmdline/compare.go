package cmdline

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
)

// Compare is the flags that say what counts as a change, and what of it may be seen.
type Compare struct {
	options                  diff.Options
	showSecrets, showDecoded bool
	includeTests             bool
	ignore, mask, ruleFiles  []string
}

// Register adds them.
func (c *Compare) Register(f *pflag.FlagSet) {
	f.BoolVar(&c.showSecrets, "show-secrets", false, "show Secrets as they are written, and mask nothing unasked")
	f.BoolVar(&c.showDecoded, "show-secrets-decoded", false, "show the values of Secrets as plain text")
	f.BoolVar(&c.includeTests, "include-tests", false, "compare test hooks too")
	f.BoolVar(&c.options.Normalize, "normalize-manifests", false, "compare in normal form, so that style and comments are no change")
	f.BoolVar(&c.options.StripTrailingCR, "strip-trailing-cr", false, "take CRLF line ends for LF")
	f.Float64VarP(&c.options.FindRenames, "find-renames", "D", 0, "show a removal and an addition side by side if less than this share of their lines differ")
	f.StringArrayVar(&c.ignore, "ignore", nil, "leave differences out of the diff and the exit status: 'KIND[/NAME] [PATH]' (repeatable)")
	f.StringArrayVar(&c.ruleFiles, "ignore-file", nil, "read ignore rules from a file, one a line (repeatable)")
	f.StringArrayVar(&c.mask, "mask", nil, "show only whether these fields change: 'KIND[/NAME] [PATH]' (repeatable)")
}

// Applied returns the target as one that is compared so.
func (c *Compare) Applied(target source.Target, out Output) (_ source.Target, err error) {
	target.IncludeTests, target.Explain = c.includeTests, out.Explain
	target.Diff, err = c.diffOptions(out)
	return target, err
}

func (c *Compare) diffOptions(out Output) (options diff.Options, err error) {
	options = c.options
	options.TextOnly = !out.NeedsFields
	switch {
	case out.suppresses("Secret"):
		// Not every format can suppress, so the values must not reach any.
	case c.showDecoded:
		options.Secrets = diff.Decode
	case c.showSecrets:
		options.Secrets = diff.Show
	}
	if options.Mask, err = parseRules("--mask", c.mask); err != nil {
		return options, err
	}
	if options.Ignore, err = parseRules("--ignore", c.ignore); err != nil {
		return options, err
	}
	for _, path := range c.ruleFiles {
		text, err := textfile.Read(path)
		if err != nil {
			return options, fmt.Errorf("cannot read the ignore rules: %w", err)
		}
		rules, err := diff.ParseRules(text)
		if err != nil {
			return options, fmt.Errorf("%s: %w", path, err)
		}
		options.Ignore = append(options.Ignore, rules...)
	}
	return options, nil
}

func parseRules(flag string, texts []string) ([]diff.Rule, error) {
	rules := make([]diff.Rule, len(texts))
	for i, text := range texts {
		var err error
		if rules[i], err = diff.ParseRule(text); err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
	}
	return rules, nil
}
