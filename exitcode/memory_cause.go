package exitcode

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

const templatePackage = "text/template"

func stackError() error {
	if templateRecurses() {
		return fmt.Errorf("the stack passed its limit of %d MiB: look for a template that calls itself without end", stackMiB)
	}
	return fmt.Errorf("the stack passed its limit of %d MiB: look for input that is nested very deeply, or that refers to itself", stackMiB)
}

func heapError(limitMiB uint64) error {
	if templatesHoldMost() {
		return fmt.Errorf("memory passed its limit of %d MiB, and rendering holds most of it: look for a template that loops or calls itself "+
			"without end, or raise %s", limitMiB, memoryVariable)
	}
	return fmt.Errorf("memory passed its limit of %d MiB: raise %s, or give less input at once, such as smaller files or fewer releases",
		limitMiB, memoryVariable)
}

// templateRecurses reports whether a goroutine is at least 10,000 calls deep, and in a template.
func templateRecurses() bool {
	dump := make([]byte, 8<<20)
	goroutines := strings.Split(string(dump[:runtime.Stack(dump, true)]), "\n\n")
	deep := regexp.MustCompile(`\d{5,} frames elided`)
	return slices.ContainsFunc(goroutines, func(calls string) bool { return deep.MatchString(calls) && strings.Contains(calls, templatePackage) })
}

// templatesHoldMost goes by who has allocated the memory, as in a batch some template runs at any moment.
func templatesHoldMost() bool {
	runtime.GC() // The profile is that of the last collection.
	count, _ := runtime.MemProfile(nil, false)
	records := make([]runtime.MemProfileRecord, 2*count)
	count, whole := runtime.MemProfile(records, false)
	if !whole {
		return false
	}
	var all, ofTemplates int64
	for _, record := range records[:count] {
		// A small object that was sampled stands for all that were not.
		held := max(record.InUseBytes(), record.InUseObjects()*int64(runtime.MemProfileRate))
		all += held
		if slices.ContainsFunc(record.Stack(), inTemplate) {
			ofTemplates += held
		}
	}
	return ofTemplates > all/2
}

func inTemplate(call uintptr) bool {
	return strings.HasPrefix(runtime.FuncForPC(call).Name(), templatePackage)
}
