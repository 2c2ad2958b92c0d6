"""Frontiers, scores and empirical games."""
