package checkout

// Top returns the top of the user's checkout.
func (b *Base) Top() string { return b.working }
