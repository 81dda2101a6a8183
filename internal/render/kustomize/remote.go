package kustomize

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/helm-diff2/helm-diff2/internal/repo"
)

const maxRemoteBases = 64

func isDownload(name string) bool {
	parsed, err := url.Parse(name)
	return err == nil && slices.Contains([]string{"http", "https"}, parsed.Scheme)
}

// isRemoteResource reports whether kustomize would download or clone a resource.
func isRemoteResource(name string) bool {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(strings.ToLower(name), prefix) }
	user, _, hasUser := strings.Cut(name, "@")
	hasUser = hasUser && !strings.ContainsAny(user, "/._")
	return hasUser || slices.ContainsFunc([]string{"git::", "ssh://", "file://", "http:", "https:", "github.com/", "github.com:"}, hasPrefix)
}

// localBases returns the resources of a kustomization, with a mounted folder for each remote one that can be had.
func (f *fileSystem) localBases(kustomization string, resources []string) (local []string) {
	for _, resource := range resources {
		if !isRemoteResource(resource) {
			local = append(local, resource)
		} else if folder, err := f.mount(resource); err == nil {
			local = append(local, strings.Repeat("../", strings.Count(path.Dir(kustomization), "/"))+folder)
		} else {
			f.leaveOut(kustomization, fmt.Sprintf("%s (%v)", repo.Redacted(resource), err))
		}
	}
	return local
}

func (f *fileSystem) mount(resource string) (string, error) {
	repository, folder, ref := splitRemote(resource)
	switch {
	case len(f.mounts) > maxRemoteBases:
		return "", fmt.Errorf("past the limit of %d remote bases", maxRemoteBases)
	case slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(cmp.Or(folder, repository))):
		return f.mountDownload(resource)
	case f.Remote == nil:
		return "", errors.New("a remote base")
	}
	mount := fmt.Sprintf("@remote-%.6x", sha256.Sum256([]byte(repository+"?"+ref)))
	if f.mounts[mount] == nil {
		files, err := f.Remote(f.ctx, repository, ref)
		if err != nil {
			return "", err
		}
		f.mounts[mount] = files
	}
	return path.Join(mount, path.Join("/", folder)), nil
}

func (f *fileSystem) mountDownload(address string) (string, error) {
	// Kustomize would read no file outside the kustomization's folder.
	if f.Download == nil || !f.AnyFile {
		return "", errors.New("a file to download; commit a copy of it")
	}
	text, err := f.Download(f.ctx, address)
	if err != nil {
		return "", err
	}
	const name = "download.yaml"
	mount := fmt.Sprintf("@download-%.6x", sha256.Sum256([]byte(address)))
	f.mounts[mount] = fstest.MapFS{name: {Data: []byte(text)}}
	return path.Join(mount, name), nil
}

// splitRemote takes a remote base apart as kustomize does: at _git/NAME, // or .git, or else after two folders.
func splitRemote(resource string) (repository, folder, ref string) {
	address, query, _ := strings.Cut(strings.TrimPrefix(resource, "git::"), "?")
	parameters, _ := url.ParseQuery(query)
	ref = cmp.Or(parameters.Get("ref"), parameters.Get("version"))
	if strings.HasPrefix(strings.ToLower(address), "github.com") {
		address = "https://github.com/" + strings.TrimLeft(address[len("github.com"):], ":/")
	}
	if dir, isLocal := strings.CutPrefix(address, "file://"); isLocal {
		dir, folder, _ = strings.Cut(dir, "//")
		return "file://" + dir, folder, ref
	}
	host := regexp.MustCompile(`^(\w+://[^/]+/|[^/:]+[:/])`).FindString(address)
	for _, split := range []string{`^(.*?_git/[^/]+)(.*)`, `^(.*?)//(.*)`, `^(.*?\.git)(/.*|$)`, `^([^/]+/[^/]+)(.*)`} {
		if parts := regexp.MustCompile(split).FindStringSubmatch(address[len(host):]); parts != nil {
			return host + parts[1], parts[2], ref
		}
	}
	return address, "", ref
}
