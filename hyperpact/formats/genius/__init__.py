"""Genius XML: a folder with one domain file and a profile for each party."""
