package checkout

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// pointer is what git holds in place of a file of Git LFS.
type pointer struct {
	hash string
	size int64
}

func readPointer(path string) (p pointer, found bool) {
	const shortest, longest = 120, 200
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() < shortest || info.Size() > longest {
		return p, false
	}
	data, _ := os.ReadFile(path) // Whoever needs the file tells of that.
	_, err = fmt.Sscanf(string(data), "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d", &p.hash, &p.size)
	return p, err == nil && len(p.hash) == 2*sha256.Size && strings.Trim(p.hash, "0123456789abcdef") == ""
}

// No chart is larger than this.
const maxFilledBytes = 100 << 20

// fillPointer puts a file's content in place of its pointer, if LFS has fetched that or the working tree has the same.
// It downloads nothing, as most such files are no part of a chart.
func fillPointer(path, working, store string) {
	p, found := readPointer(path)
	if !found || p.size > maxFilledBytes {
		return
	}
	for _, candidate := range []string{filepath.Join(store, "lfs", "objects", p.hash[:2], p.hash[2:4], p.hash), working} {
		if p.pointsTo(candidate) && copyFile(candidate, path) == nil {
			return
		}
	}
}

func (p pointer) pointsTo(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() != p.size {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return err == nil && fmt.Sprintf("%x", hash.Sum(nil)) == p.hash
}

// RefusePointer returns an error if the file holds a pointer of Git LFS in place of its content.
func (g *Guard) RefusePointer(path string) error {
	if g == nil || g.Base == nil {
		return nil
	}
	path = physical(path)
	if _, found := readPointer(path); !found {
		return nil
	}
	cure := "git lfs pull"
	if Within(g.Base.root, path) {
		cure = "git lfs fetch origin " + g.Base.Commit
	}
	return lacks("%s is a pointer of Git LFS, and not the file itself; run `%s`", g.Base.Plain(path), cure)
}
