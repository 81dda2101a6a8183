package checkout

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const separator = string(filepath.Separator)

// Exists reports whether there is a file, a folder or a link, wherever that leads.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// below returns an absolute path as it counts from a folder, if it lies there.
func below(root, path string) (string, bool) {
	relative, err := filepath.Rel(root, path)
	return relative, root != "" && err == nil && filepath.IsLocal(relative)
}

// Within reports whether a path lies in a folder, by their names alone.
func Within(root, path string) bool {
	_, inside := below(root, path)
	return inside
}

// physical makes a path absolute, and follows the links of as much of it as exists.
func physical(path string) string {
	path, _ = filepath.Abs(path) // It fails only without a working folder, and then so does every read.
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(physical(parent), filepath.Base(path))
	}
	return path
}

// entered is below for a path that may reach the folder through links. It follows none that lie inside.
func entered(root, path string) (string, bool) {
	path, _ = filepath.Abs(path)
	if relative, inside := below(root, path); inside {
		return relative, true
	}
	if parent := filepath.Dir(path); parent != path {
		if relative, inside := entered(root, parent); inside {
			return filepath.Join(relative, filepath.Base(path)), true
		}
	}
	return below(root, physical(path))
}

// nearestRoot returns the top of the repository or submodule that holds a physical path, or nothing.
func nearestRoot(path string) string {
	for !Exists(filepath.Join(path, ".git")) {
		if filepath.Dir(path) == path {
			return ""
		}
		path = filepath.Dir(path)
	}
	return path
}

func entersGit(relative string) bool {
	return slices.ContainsFunc(strings.Split(relative, separator), func(name string) bool { return strings.EqualFold(name, ".git") })
}
