package list

import (
	"cmp"
	"errors"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/support/blame"
	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
)

// Sides reads a batch file on each side of a pull request. Either may have no releases.
func Sides(name string, head, base source.Checkout) (headListing, baseListing source.Listing) {
	read := func(at source.Checkout) ([]source.Release, error) {
		path := source.Release{}.Path(at.Base.Path(name))
		if err := cmp.Or(checkout.RefusePipe(name), at.Guard.Check(path, ""), at.Guard.RefusePointer(path)); err != nil {
			return nil, err
		}
		text, err := textfile.Read(path)
		releases, err := parsed(name, text, at.Base.Path(folderOf(name)), err)
		return releases, blame.OnFiles(err)
	}
	list := func(at source.Checkout) source.Listing {
		releases, err := read(at)
		switch {
		case at.Lacks(name) || errors.Is(err, ErrEmpty):
			return source.Listing{Empty: []string{""}}
		case err != nil:
			return source.Listing{Broken: map[string]error{"": err}}
		}
		return source.Listing{Releases: releases}
	}
	return list(head), list(base)
}
