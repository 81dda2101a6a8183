package cmdline

import (
	"encoding/csv"
	"strings"

	"github.com/spf13/pflag"
)

// PathsVar adds a flag that takes paths with commas between them. A comma in the path of a file that is there is part of it.
func PathsVar(f *pflag.FlagSet, paths *[]string, name, usage string) {
	f.StringSliceVar(paths, name, nil, usage)
	flag := f.Lookup(name)
	flag.Value, flag.DefValue = pathList{Value: flag.Value, SliceValue: flag.Value.(pflag.SliceValue)}, ""
}

type pathList struct {
	pflag.Value
	pflag.SliceValue
}

func (p pathList) Set(text string) error {
	if !isMissing(text) {
		text = OneItem(text)
	}
	return p.Value.Set(text)
}

// OneItem returns a text as the value of a flag that takes a list with commas, such as Helm's --values.
func OneItem(text string) string {
	var line strings.Builder
	writer := csv.NewWriter(&line)
	_ = writer.Write([]string{text}) // A builder takes all.
	writer.Flush()
	return strings.TrimSuffix(line.String(), "\n")
}
