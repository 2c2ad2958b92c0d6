"""Issues, contracts and constraints, as objects and as flat arrays."""
