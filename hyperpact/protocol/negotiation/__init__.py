"""Stacked alternating offers."""
