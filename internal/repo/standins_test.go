package repo

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachSpellingOfAGitURL(t *testing.T) {
	for _, url := range []string{
		"git@git.example.com/team/shop", " GIT@git.example.com:team/shop.git/", "me+bot@git.example.com:/team/shop", "git.example.com:team/shop.git",
		"ssh://git@git.example.com:2222/team/shop", "ssh://git@git.example.com:team/shop", "git://git.example.com:9418/team/shop", "https://me@git.example.com/team/shop",
	} {
		assert.Equal(t, "git.example.com/team/shop", address(url), url)
	}
	assert.Equal(t, "registry.example.com:5000/shop", address("registry.example.com:5000/shop"))
	for url, want := range map[string]string{"git@a.example.com/b/c": "git@a.example.com:b/c", "git@a.example.com:b/c": "git@a.example.com:b/c", "https://me@a/b": "https://me@a/b"} {
		assert.Equal(t, want, forGit(url))
	}
}
