"""Planning tournaments and storing their results."""
