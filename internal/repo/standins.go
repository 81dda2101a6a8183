package repo

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// StandIn is what --source puts in the place of a repository: a URL, or else the absolute path of a folder or an archive.
type StandIn struct{ URL, Path string }

// standIns are kept by the address of what they stand for.
type standIns map[string]StandIn

func parseStandIns(flags []string) (standIns, error) {
	all := standIns{}
	for _, flag := range flags {
		from, to, _ := strings.Cut(flag, "=")
		if from == "" || to == "" {
			return nil, fmt.Errorf("--source %s: write URL=PATH_OR_URL", Redacted(flag))
		}
		to = strings.TrimPrefix(to, "file://")
		if IsRemote(to) {
			all[address(from)] = StandIn{URL: strings.TrimRight(to, "/")}
			continue
		}
		path, err := filepath.Abs(to)
		if err == nil {
			_, err = os.Stat(path)
		}
		if err != nil {
			return nil, fmt.Errorf("--source %s: %w", Redacted(flag), err)
		}
		all[address(from)] = StandIn{Path: path}
	}
	return all, nil
}

// StandIn returns the one for a URL, or for the longest start of it, with the rest of the URL. With none it is the zero value.
func (r *Remotes) StandIn(url string) (_ StandIn, rest string) {
	in, rest, _ := r.standIns.find(url)
	return in, rest
}

func (s standIns) find(url string) (_ StandIn, rest string, found bool) {
	whole := address(url)
	for start := whole; len(s) > 0; {
		if in, found := s[start]; found {
			return in, whole[len(start):], true
		}
		end := strings.LastIndex(start, "/")
		if end < 0 {
			break
		}
		start = start[:end]
	}
	return StandIn{}, "", false
}

//nolint:gochecknoglobals // They never change.
var (
	urlForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?i)([a-z][a-z0-9+]*)://(?:[^/]*@)?([^/:]*)(:\d+)?[:/]?(.*)$`)
	})
	// Argo CD also takes a slash for the colon.
	scpForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w[^/:@\s]*@([\w.-]+)[:/](.*)$`) })
	// A remote of the checkout may leave the user to ssh. With a number, it is a registry and its port.
	scpWithoutUser = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([\w-]+\.[\w.-]+):(\D.*)$`) })
)

// IsRemote reports whether a URL names a server, and no folder of this machine.
func IsRemote(url string) bool {
	hasServer := urlForm().MatchString(url) && !strings.HasPrefix(strings.ToLower(url), "file:")
	return hasServer || scpForm().MatchString(url)
}

// forGit returns a URL as git takes it, which reads USER@HOST/PATH as a folder.
func forGit(url string) string {
	url = strings.TrimSpace(url)
	if start, rest, _ := strings.Cut(url, "/"); scpForm().MatchString(url) && !strings.Contains(start, ":") {
		return start + ":" + rest
	}
	return url
}

// address is the same for all spellings of a repository's URL.
func address(url string) string {
	url = strings.TrimSpace(url)
	if parts := urlForm().FindStringSubmatch(url); parts != nil {
		scheme, host, port, path := strings.ToLower(parts[1]), parts[2], parts[3], parts[4]
		// One server has one port for ssh and another for https.
		if strings.Contains(scheme, "ssh") || port == ":443" || port == ":80" || scheme == "git" && port == ":9418" {
			port = ""
		}
		url = host + port + "/" + path
	} else if parts := append(scpForm().FindStringSubmatch(url), scpWithoutUser().FindStringSubmatch(url)...); parts != nil {
		url = parts[1] + "/" + strings.TrimPrefix(parts[2], "/")
	}
	url = strings.TrimSuffix(strings.TrimRight(strings.ToLower(url), "/"), ".git")
	// These hosts spell the two apart.
	for _, alias := range [][2]string{{"ssh.dev.azure.com/v3/", "dev.azure.com/"}, {"ssh.github.com/", "github.com/"}, {"altssh.gitlab.com/", "gitlab.com/"}} {
		if rest, found := strings.CutPrefix(url, alias[0]); found {
			url = alias[1] + rest
		}
	}
	return strings.Replace(url, "/_git/", "/", 1)
}

// Redacted returns a text without the logins of its URLs.
func Redacted(text string) string {
	return regexp.MustCompile(`(?i)\b(https?|oci)://[^/\s]*@`).ReplaceAllString(text, "$1://")
}
