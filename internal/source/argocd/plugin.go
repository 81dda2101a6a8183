package argocd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// unnamedPlugin stands in --plugin for one that a source does not name, and that Argo CD picks by its files.
const unnamedPlugin = "discovered"

// Check says what is wrong with the options.
func (o *Options) Check() error {
	for _, flag := range o.Plugins {
		if name, as, _ := strings.Cut(flag, "="); name == "" || !slices.Contains([]tool{helmTool, kustomizeTool, directoryTool}, tool(as)) {
			return fmt.Errorf("--plugin %s: write NAME=kustomize, NAME=helm or NAME=directory", flag)
		}
	}
	return nil
}

// pluginsTool returns what the user says that the source's plugin amounts to, or else pluginTool. It is empty for a source with none.
func (s *sourceOf) pluginsTool() tool {
	if s.Plugin == nil {
		return ""
	}
	for _, flag := range slices.Backward(s.options.Plugins) {
		if as, found := strings.CutPrefix(flag, cmp.Or(s.Plugin.Name, unnamedPlugin)+"="); found {
			return tool(as)
		}
	}
	return pluginTool
}
