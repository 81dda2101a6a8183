package helm

// Pins makes random and clock values repeat.
type Pins struct{}
