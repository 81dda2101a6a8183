package helm

import (
	"fmt"
	"runtime/debug"

	"github.com/Masterminds/semver/v3"
)

// Version is a Helm's build, as templates see it in .Capabilities.HelmVersion.
type Version struct {
	Version, GitCommit, GitTreeState, GoVersion string
	// KubeClientVersion, such as "v1.34", is the Kubernetes that this Helm assumes without a cluster.
	KubeClientVersion string
	// Patch completes a Version such as "v3.18", which is all that a program with the SDK built in tells its templates.
	Patch uint64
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

func (v Version) supported() bool { return v.Major() == 3 || v.Major() == 4 }

// number leaves out a pre-release suffix: a release candidate behaves as its release does.
func (v Version) number() *semver.Version {
	parsed, err := semver.NewVersion(v.Version)
	if err != nil {
		return semver.New(0, 0, 0, "", "")
	}
	return semver.New(parsed.Major(), parsed.Minor(), max(parsed.Patch(), v.Patch), "", "")
}

// Major returns 3 or 4.
func (v Version) Major() uint64 { return v.number().Major() }

// NewerThanBuiltIn reports whether this Helm is of a later minor version than the SDK that renders for it.
func (v Version) NewerThanBuiltIn() bool {
	return v.number().Minor() > BuiltIn(v.Major()).number().Minor()
}

// OldestFollowed is the first Helm whose every step is followed. Earlier ones check values with another library.
const OldestFollowed = "3.18.5"

// OlderThanFollowed reports whether this Helm came before OldestFollowed.
func (v Version) OlderThanFollowed() bool {
	return v.number().LessThan(semver.MustParse(OldestFollowed))
}
