// Package headroom spares a short run most of its garbage collections. Import it for that effect.
package headroom

// Go collects whenever the heap has doubled, starting at 4 MiB, and so four times before main. This block
// counts as heap but is never touched, so it takes no memory and moves every collection 8 MiB further out.
// Without it, a plan of a small chart or of large CRDs takes more than a tenth longer.
// As the package imports nothing, it is set up before the libraries are.
var ballast []byte //nolint:gochecknoglobals,unused // Its being there is its use.

func init() { ballast = make([]byte, 8<<20) } //nolint:gochecknoinits // It must run before main.
