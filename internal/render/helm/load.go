package helm

import (
	"errors"
	"os"
	"path/filepath"
)

// Located is a chart on disk.
type Located struct {
	Path string
	// Temporary is the folder, if any, that was made for this download alone.
	Temporary string
}

// Load finds the chart, downloads it if need be, and checks that its dependencies are there.
func Load(sdk SDK, in Invocation, source Source) (*Chart, error) {
	located, err := locate(sdk, in, source)
	if err != nil {
		return nil, err
	}
	if located.Temporary != "" {
		defer os.RemoveAll(located.Temporary)
	}
	first, err := sdk.Read(located.Path)
	if errors.Is(err, ErrDependencies) && source.DependencyUpdate {
		if err = updateDependencies(sdk, in, located.Path, source); err == nil {
			first, err = sdk.Read(located.Path)
		}
	}
	if err != nil {
		return nil, err
	}
	return newChart(first), nil
}

func locate(sdk SDK, in Invocation, source Source) (Located, error) {
	onDisk := exists(source.Chart) || exists(in.path(source.Chart))
	// The SDKs take a name for a folder if the working folder has one so called.
	hangsOnFolder := onDisk && in.path(source.Chart) != source.Chart
	mayDownload := !filepath.IsAbs(source.Chart) && (!onDisk || source.Repo != "")
	needsPlugin := mayDownload && sdk.HasGetterPlugins()
	if !hangsOnFolder && !needsPlugin {
		return sdk.Locate(source)
	}
	a, err := in.standIn(job{Locate: &source}, in.Variables)
	return a.Located, err
}

func updateDependencies(sdk SDK, in Invocation, path string, source Source) error {
	if !sdk.HasGetterPlugins() {
		return sdk.UpdateDependencies(path, source)
	}
	_, err := in.standIn(job{UpdateDependencies: &dependencyJob{Path: path, Source: source}}, in.Variables)
	return err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsPluginScheme reports whether URLs of this scheme are left to a getter plugin.
func IsPluginScheme(scheme string) bool {
	return scheme != "http" && scheme != "https" && scheme != "oci"
}
