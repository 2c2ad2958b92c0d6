"""The public functions, which choose between this process and Ray."""
