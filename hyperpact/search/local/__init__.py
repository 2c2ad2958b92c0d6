"""Improving one contract by changing a few issues at a time."""
