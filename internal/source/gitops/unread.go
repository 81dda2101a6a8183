package gitops

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/repo"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
)

// DoubtUnsearched adds one doubt to the head's entries, if the pull request changes a manifest that nothing is known to
// read, while a chart that is not downloaded could declare an entry that does.
func (r *Remotes) DoubtUnsearched(base *checkout.Base, head, old []Entry) {
	before := map[string]bool{}
	for _, entry := range old {
		before[entry.Inputs] = entry.Inputs != ""
	}
	var names []string
	var first *Entry
	for i, entry := range head {
		if entry.Unsearched != "" && before[entry.Inputs] {
			if names = append(names, entry.Name); first == nil {
				first = &head[i]
			}
		}
	}
	if first == nil {
		return
	}
	isUnreadManifest := func(name string) bool {
		return textfile.IsManifest(name) && !strings.HasPrefix(name, ".") && !r.WasRead(name)
	}
	unread, err := base.Changed(context.Background(), isUnreadManifest)
	if err != nil {
		first.Doubts = append(first.Doubts, Unchecked{Message: fmt.Sprintf("The files that have changed cannot be listed: %v.", err), Fix: first.Unsearched})
	}
	if len(unread) == 0 {
		return
	}
	const shown = 3
	if len(names) > shown {
		names = append(names[:shown], fmt.Sprintf("%d more", len(names)-shown))
	}
	first.Doubts = append(first.Doubts, Unchecked{
		Message: fmt.Sprintf("%s has changed, and no entry reads it. These have charts that were not downloaded, and so not searched for more entries: %s.",
			unread[0], strings.Join(names, ", ")),
		Fix: first.Unsearched,
	})
}

// BlameUnread keeps an entry that may read any file from being skipped, if the pull request changes one that nothing is known to read.
func (r *Remotes) BlameUnread(base *checkout.Base, head []Entry) {
	for i, entry := range head {
		if !entry.MayReadAnyFile || base == nil {
			continue
		}
		unread, err := base.Changed(context.Background(), func(name string) bool {
			return !strings.HasPrefix(name, ".") && path.Ext(name) != ".md" && !r.WasRead(name)
		})
		if err != nil || len(unread) > 0 {
			head[i].Inputs = ""
		}
	}
}

// MentionsOwn reports whether a text has the URL of the checkout, or that of a stand-in which is the checkout.
func (r *Repositories) MentionsOwn(text string) bool {
	isOutsideURL := func(c rune) bool { return strings.ContainsRune(" \t\r\n\"',{}[]\\", c) }
	return slices.ContainsFunc(strings.FieldsFunc(text, isOutsideURL), func(word string) bool {
		return strings.Contains(word, ":") && repo.IsRemote(word) && r.IsOwn(word)
	})
}
