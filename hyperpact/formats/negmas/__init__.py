"""NegMAS's YAML and JSON."""
