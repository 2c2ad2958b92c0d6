"""Finding, loading and shipping the code that users write."""
