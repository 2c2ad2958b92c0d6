"""Strategies written after published ones."""

STRATEGIES: dict[str, str] = {}
