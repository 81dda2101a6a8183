package list

import (
	"cmp"
	"errors"

	"github.com/helm-diff2/helm-diff2/internal/memo"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/textfile"
)

// Sides reads a batch file on each side of a pull request. One that is piped in serves both.
type Sides struct{ texts memo.Map[string, string] }

// List returns the releases of one side. That may have none.
func (s *Sides) List(name string, at source.Checkout) source.Listing {
	releases, err := s.read(name, at)
	switch {
	case at.Lacks(name) || errors.Is(err, ErrEmpty):
		return source.Listing{Empty: []string{""}}
	case err != nil:
		return source.Listing{Broken: map[string]error{"": err}}
	}
	return source.Listing{Releases: releases}
}

func (s *Sides) read(name string, at source.Checkout) ([]source.Release, error) {
	path := at.Base.Path(name)
	if err := cmp.Or(at.Guard.Check(path, ""), at.Guard.RefusePointer(path)); err != nil {
		return nil, err
	}
	text, err := s.texts.Get(source.Release{}.Path(path), func() (string, error) { return textfile.Read(path) })
	return parsed(name, text, at.Base.Path(folderOf(name)), err)
}
