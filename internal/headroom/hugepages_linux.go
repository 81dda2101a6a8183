package headroom

import (
	"runtime"
	"syscall"
)

// A run takes a page fault for each 4 KiB of heap that it touches, which is an eighth of its time in a
// virtual machine. Many systems give huge pages only to memory that asks for them, and Go never asks.
// So this asks for one block and frees it; the heap then grows into it.
func init() { //nolint:gochecknoinits // It must run before the libraries allocate.
	_ = syscall.Madvise(make([]byte, 96<<20), syscall.MADV_HUGEPAGE) // A kernel without huge pages refuses.
	runtime.GC()
}
