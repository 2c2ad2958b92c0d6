"""Finding and loading the classes that users write."""
