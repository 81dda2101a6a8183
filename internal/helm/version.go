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
	"runtime/debug"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Version is a Helm's build, as templates see it in .Capabilities.HelmVersion.
type Version struct {
	Version, GitCommit, GitTreeState, GoVersion string
	// KubeClientVersion, such as "v1.34", is the Kubernetes that this Helm assumes without a cluster.
	KubeClientVersion string
}

// BuiltIn returns the version of the SDK that is linked for a major version.
func BuiltIn(major uint64) Version {
	info, _ := debug.ReadBuildInfo()
	version := Version{Version: moduleVersion(info, fmt.Sprintf("helm.sh/helm/v%d", major)), KubeClientVersion: kubeClientOf(info)}
	if version.Version == "" {
		version.Version = fmt.Sprintf("v%d.0.0", major)
	}
	return version
}

func moduleVersion(info *debug.BuildInfo, path string) string {
	if info != nil {
		for _, module := range info.Deps {
			if module.Path == path {
				return module.Version
			}
		}
	}
	return ""
}

func kubeClientOf(info *debug.BuildInfo) string {
	client, err := semver.NewVersion(moduleVersion(info, "k8s.io/client-go"))
	if err != nil {
		return ""
	}
	return fmt.Sprintf("v1.%d", client.Minor())
}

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

func (v Version) supported() bool { return v.Major() == 3 || v.Major() == 4 }

// number leaves out a pre-release suffix: a release candidate behaves as its release does.
func (v Version) number() *semver.Version {
	parsed, err := semver.NewVersion(v.Version)
	if err != nil {
		return semver.New(0, 0, 0, "", "")
	}
	return semver.New(parsed.Major(), parsed.Minor(), parsed.Patch(), "", "")
}

// Major returns 3 or 4.
func (v Version) Major() uint64 { return v.number().Major() }

// NewerThanBuiltIn reports whether this Helm is of a later minor version than the SDK that renders for it.
func (v Version) NewerThanBuiltIn() bool {
	return v.number().Minor() > BuiltIn(v.Major()).number().Minor()
}
