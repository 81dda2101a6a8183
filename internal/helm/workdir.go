package helm

import (
	"os"
	"sync"
)

// Workdir shares out the process's working folder, which is the only one that the SDKs give a
// post-renderer. Those that want the same folder run together. The zero value is ready to use.
type Workdir struct {
	entering sync.Mutex
	current  string
	inside   sync.WaitGroup
}

// enter waits until the folder can be changed, and keeps it until leave is called.
func (w *Workdir) enter(dir string) (leave func(), err error) {
	w.entering.Lock()
	defer w.entering.Unlock()
	if dir != w.current {
		w.inside.Wait()
		if err := os.Chdir(dir); err != nil {
			return nil, err
		}
		w.current = dir
	}
	w.inside.Add(1)
	return w.inside.Done, nil
}
