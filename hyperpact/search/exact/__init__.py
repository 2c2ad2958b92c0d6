"""Optima, upper bounds and proofs."""
