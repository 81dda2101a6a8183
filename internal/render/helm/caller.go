package helm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"debug/buildinfo"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// Caller returns the version of the Helm at binary. With no binary named, it is that of the helm on
// PATH, or else the built-in Helm 4. The answer of a real Helm binary is kept in cacheDir; a shim's
// may change from one call to the next.
func Caller(ctx context.Context, binary, cacheDir string) (Version, error) {
	path, err := exec.LookPath(cmp.Or(binary, "helm"))
	if binary == "" && errors.Is(err, exec.ErrNotFound) {
		return BuiltIn(4), nil
	}
	if err == nil {
		path, err = filepath.Abs(path)
	}
	var file os.FileInfo
	if err == nil {
		file, err = os.Stat(path)
	}
	if err != nil {
		return Version{}, fmt.Errorf("cannot find the Helm that HELM_BIN names: %w", err)
	}
	key := sha256.Sum256(fmt.Appendln(nil, path, file.Size(), file.ModTime().UnixNano()))
	cached := filepath.Join(cacheDir, fmt.Sprintf("helm-version-%x.json", key[:12]))
	var version Version
	if data, err := os.ReadFile(cached); err == nil && json.Unmarshal(data, &version) == nil && version.supported() {
		return version, nil
	}
	if version, err = ask(ctx, path); err != nil {
		return Version{}, err
	}
	if info, err := buildinfo.ReadFile(path); err == nil && strings.HasPrefix(info.Path, "helm.sh/helm/") {
		if version.KubeClientVersion == "" {
			version.KubeClientVersion = kubeClientOf(info)
		}
		// The cache only saves time, so a folder that cannot be written is no error.
		if data, err := json.Marshal(version); err == nil && cacheDir != "" && os.MkdirAll(cacheDir, 0o700) == nil {
			_ = os.WriteFile(cached, data, 0o600)
		}
	}
	return version, nil
}

func ask(ctx context.Context, path string) (Version, error) {
	command := exec.CommandContext(ctx, path, "version")
	// With the sql driver, Helm connects and creates its tables whatever the command is.
	command.Env = append(os.Environ(), "HELM_DRIVER=")
	output, err := command.Output()
	if err != nil {
		return Version{}, fmt.Errorf("cannot run `%s version`: %w", path, err)
	}
	fields := map[string]string{}
	for _, match := range regexp.MustCompile(`(\w+):"([^"]*)"`).FindAllStringSubmatch(string(output), -1) {
		fields[match[1]] = match[2]
	}
	version := Version{
		Version: fields["Version"], GitCommit: fields["GitCommit"], GitTreeState: fields["GitTreeState"],
		GoVersion: fields["GoVersion"], KubeClientVersion: fields["KubeClientVersion"],
	}
	if !version.supported() {
		return Version{}, fmt.Errorf("%s reports version %q; helm-diff2 works with Helm 3 and 4", path, version.Version)
	}
	return version, nil
}
