"""The sparse pseudo-input Gaussian process, which knows nothing of negotiation."""
