"""Strategies and their opponent models."""
